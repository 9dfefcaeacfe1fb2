"""The history network's layers and loss, in JAX.

Each token gets a positive weight from each head. A head's result is the weighted sum of the tokens
over the sum of the weights plus three: a shrunk mean, whose kernel is learnt.
"""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from features.arrays import Columns, Floats
from solution import training
from solution.jax_setup import on_device

HEADS, PRIOR_WEIGHT = 4, 3.0
# What is pooled: a token's first traits as they are, and some that are learnt from all of them.
PLAIN, LEARNT = 5, 7
HIDDEN = 96
WARM_UP = 0.05


def train(
    inputs: Sequence[Floats],
    labels: Floats,
    levels: Floats,
    *,
    width: int,
    epochs: int,
    rate: float,
    decay: float,
    seed: int,
) -> Columns:
    """`inputs` are each side's tokens and then the pairs' traits. `labels` are rows by levels."""
    rng = np.random.default_rng(seed)
    weights = _initial(inputs, labels.mean(axis=0), width, rng)
    order = training.shuffled_batches(len(labels), epochs, rng)
    batches = (([table[rows] for table in inputs], labels[rows], levels) for rows in order)
    rates = rate * training.schedule(len(order), WARM_UP)
    return training.train(_loss, weights, batches, rates, decay)


def probabilities(weights: Columns, inputs: Sequence[Floats]) -> Floats:
    """Rows by levels."""
    size, weights = len(inputs[0]), on_device(weights)
    batches = (on_device([t[rows] for t in inputs]) for rows in training.batched(np.arange(size)))
    return np.concatenate([_probabilities(weights, batch) for batch in batches])[:size]


def _initial(
    inputs: Sequence[Floats], shares: Floats, width: int, rng: np.random.Generator
) -> Columns:
    def matrix(rows: int, columns: int, gain: float = 1.0) -> Floats:
        return rng.normal(0, gain * rows**-0.5, (rows, columns)).astype(np.float32)

    *histories, own = (table.shape[-1] for table in inputs)
    pooled = own + len(histories) * HEADS * (PLAIN + LEARNT)
    weights = {
        "first": matrix(pooled, HIDDEN),
        "second": matrix(HIDDEN, HIDDEN // 2),
        "last": matrix(HIDDEN // 2, len(shares), 0.1),
        "direct": matrix(pooled, len(shares), 0.1),
        "odds": np.log(shares + 1e-4),
    }
    for n, traits in enumerate(histories):
        weights[f"token_{n}"] = matrix(traits, width)
        weights[f"context_{n}"] = matrix(own, width, 0.3)
        weights[f"heads_{n}"] = matrix(width, HEADS + LEARNT, 0.5)
    return weights


def _logits(weights: Columns, inputs: Sequence[Any]) -> jax.Array:
    *histories, own = (table.astype(jnp.float32) for table in inputs)
    parts = [own]
    for n, tokens in enumerate(histories):
        # XLA multiplies flat tables half again as quickly.
        rows, length, traits = tokens.shape
        context = jnp.repeat(own @ weights[f"context_{n}"], length, axis=0)
        hidden = jax.nn.relu(tokens.reshape(-1, traits) @ weights[f"token_{n}"] + context)
        heads = (hidden @ weights[f"heads_{n}"]).reshape(rows, length, -1)
        attention = jnp.exp(heads[..., :HEADS].clip(max=5)) * tokens[..., :1]
        values = jnp.concatenate([tokens[..., :PLAIN], heads[..., HEADS:]], axis=-1)
        sums = jnp.einsum("rth,rtv->rhv", attention, values)
        parts.append((sums / (sums[..., :1] + PRIOR_WEIGHT)).reshape(rows, -1))
    pooled = jnp.hstack(parts)
    hidden = jax.nn.silu(jax.nn.silu(pooled @ weights["first"]) @ weights["second"])
    return hidden @ weights["last"] + pooled @ weights["direct"] + weights["odds"]


@jax.jit
def _probabilities(weights: Columns, inputs: Sequence[Any]) -> jax.Array:
    return jax.nn.softmax(_logits(weights, inputs))


def _loss(weights: Columns, batch: Any) -> jax.Array:
    """Cross-entropy knows nothing of the levels' order, which the squared error adds."""
    inputs, labels, levels = batch
    logits = _logits(weights, inputs)
    errors = (jax.nn.softmax(logits) - labels) @ levels
    return (optax.softmax_cross_entropy(logits, labels) + errors**2).mean()
