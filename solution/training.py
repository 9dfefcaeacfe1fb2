"""Training by AdamW (Loshchilov and Hutter 2019), in JAX, for any network and loss."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeAlias

import jax
import numpy as np
import optax

from features.arrays import Columns, Floats, Integers
from solution.jax_setup import on_device

# Every batch has this many rows, so that each function is compiled once.
BATCH = 256

Loss: TypeAlias = Callable[[Columns, Any], jax.Array]


def train(
    loss: Loss, weights: Columns, batches: Iterable[Any], rates: Floats, decay: float
) -> Columns:
    """One step for each batch, at the learning rate in the same place of `rates`."""
    weights = on_device(weights)
    state = _initial_state(weights)
    for batch, rate in zip(batches, rates, strict=True):
        weights, state = step(loss, weights, state, on_device(batch), rate, decay)
    return jax.device_get(weights)


def batched(rows: Integers, size: int = BATCH) -> Integers:
    """The last batch is filled up from the first."""
    return np.resize(rows, (-(-len(rows) // size), size))


def shuffled_batches(size: int, epochs: int, rng: np.random.Generator) -> Integers:
    return np.vstack([batched(rng.permutation(size)) for _ in range(epochs)])


def schedule(steps: int, warm_up: float) -> Floats:
    """Shares of the learning rate: rising for the `warm_up` share of the steps, then falling."""
    progress = np.arange(1, steps + 1) / (steps + 1)
    return np.minimum(progress / max(warm_up, 1e-9), 1 - progress)


def _optimiser(rate: float, decay: float) -> optax.GradientTransformation:
    def matrices(weights: Columns) -> dict[str, bool]:
        return {name: values.ndim > 1 for name, values in weights.items()}

    return optax.adamw(rate, b2=0.99, weight_decay=decay, mask=matrices)


_initial_state = jax.jit(_optimiser(0.0, 0.0).init)


# The rate and the decay are arguments, so that every fit of one shape shares one compilation.
@partial(jax.jit, static_argnames="loss", donate_argnames=("weights", "state"))
def step(
    loss: Loss, weights: Columns, state: Any, batch: Any, rate: float, decay: float
) -> tuple[Columns, Any]:
    updates, state = _optimiser(rate, decay).update(jax.grad(loss)(weights, batch), state, weights)
    return optax.apply_updates(weights, updates), state
