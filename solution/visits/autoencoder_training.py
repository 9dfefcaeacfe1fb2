"""The autoencoder's loss, and its training by AdamW (Loshchilov and Hutter 2019), in JAX."""

from collections.abc import Iterable
from functools import partial
from typing import Any, TypeAlias

import jax
import optax

from features.arrays import Floats
from solution.jax_setup import on_device

# The encoder and its offsets, then the decoder and its offsets.
Weights: TypeAlias = tuple[Any, Any, Any, Any]
# The inputs, the hidden units' dropout factors, the targets, and each target's weight in the loss.
Batch: TypeAlias = tuple[Floats, Floats, Floats, Floats]


def train(weights: Weights, batches: Iterable[Batch], rates: Floats, decay: float) -> Weights:
    """One step for each batch, at the learning rate in the same place of `rates`."""
    weights = on_device(weights)
    state = _initial_state(weights)
    for batch, rate in zip(batches, rates, strict=True):
        weights, state = _step(weights, state, on_device(batch), rate, decay)
    return jax.device_get(weights)


def _optimiser(rate: float, decay: float) -> optax.GradientTransformation:
    return optax.adamw(rate, b2=0.99, weight_decay=decay, mask=(True, False, True, False))


_initial_state = jax.jit(_optimiser(0.0, 0.0).init)


def _loss(weights: Weights, batch: Batch) -> jax.Array:
    encoder, offsets, decoder, odds = weights
    inputs, kept, targets, importance = batch
    logits = (jax.nn.relu(inputs @ encoder + offsets) * kept) @ decoder + odds
    return (optax.sigmoid_binary_cross_entropy(logits, targets) * importance).sum(axis=1).mean()


# The rate and the decay are arguments, so that every fit on one matrix shares one compilation.
@partial(jax.jit, donate_argnames=("weights", "state"))
def _step(
    weights: Weights, state: Any, batch: Batch, rate: float, decay: float
) -> tuple[Weights, Any]:
    updates, state = _optimiser(rate, decay).update(jax.grad(_loss)(weights, batch), state, weights)
    return optax.apply_updates(weights, updates), state
