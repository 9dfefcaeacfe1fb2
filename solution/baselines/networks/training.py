"""The layers, and their training by Adam with early stopping, in JAX."""

from itertools import pairwise
from typing import Any, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np
import optax

from features.arrays import Floats, Integers
from solution.jax_setup import on_device
from solution.training import batched

# Arrays with an entry for each pair, by name.
Batch: TypeAlias = dict[str, Any]
Weights: TypeAlias = dict[str, Any]

WIDTHS = (128, 128, 64)
ACTIVATIONS = (jax.nn.relu, jnp.tanh, jax.nn.relu)
# Every batch has this many rows, so that each function is compiled once.
BATCH = 512
PATIENCE = 2
# The weights kept are a moving average over about this many steps, which evens out their jitter.
AVERAGED_STEPS = 100


def train(
    examples: Batch,
    check: Batch,
    *,
    penalties: Floats,
    embedding: int,
    learning_rate: float,
    epochs: int,
    seed: int,
) -> Weights:
    """The weights after the epoch with the least loss on `check`.

    The embedding table has a row for each of the `penalties` on its squared length.
    """
    rng = np.random.default_rng(seed)
    size = len(examples["label"])
    per_example = jnp.asarray(penalties / size)
    weights = average = best = _initial(examples, len(penalties), embedding, rng)
    state = jax.jit(optax.scale_by_adam().init)(weights)
    least, best_epoch = np.inf, 0
    for epoch in range(epochs):
        for rows in batched(rng.permutation(size), BATCH):
            weights, average, state = _step(
                weights, average, state, _take(examples, rows), learning_rate, per_example
            )
        loss = float(_loss(outputs(average, check), check["label"]))
        if loss < least:
            best, least, best_epoch = average, loss, epoch
        if epoch - best_epoch >= PATIENCE:
            break
    return best


def outputs(weights: Weights, batch: Batch) -> Floats:
    """Rows by outputs: a logit for each level, or the standardised rating."""
    size, width = batch["start"].shape
    parts = [_forward(weights, _take(batch, rows)) for rows in batched(np.arange(size), BATCH)]
    return np.concatenate([np.empty((0, width), np.float32), *parts])[:size]


def _initial(examples: Batch, tokens: int, embedding: int, rng: np.random.Generator) -> Weights:
    """Embeddings begin at zero, where a stranger's stays, and so does the network's correction."""
    inputs = (examples["fields"].shape[1] + 1) * embedding + 1
    layers = [
        (rng.normal(0, before**-0.5, (before, after)), rng.normal(0, 0.1, after))
        for before, after in pairwise((inputs, *WIDTHS))
    ]
    answers = examples["start"].shape[1]
    layers.append((np.zeros((WIDTHS[-1], answers)), np.zeros(answers)))
    return on_device({"table": np.zeros((tokens, embedding)), "layers": layers})


@jax.jit
def _forward(weights: Weights, batch: Batch) -> jax.Array:
    table, (*hidden_layers, (head, intercept)) = weights["table"], weights["layers"]
    fields = table[batch["fields"]].reshape(BATCH, -1)
    categories = (table[batch["categories"]] * batch["category_weights"][..., None]).sum(axis=1)
    signal = jnp.hstack([fields, categories, batch["baseline"]])
    for (matrix, offsets), activation in zip(hidden_layers, ACTIVATIONS, strict=True):
        signal = activation(signal @ matrix + offsets)
    return batch["start"] + signal @ head + intercept


@jax.jit
def _loss(answers: jax.Array, labels: jax.Array) -> jax.Array:
    if answers.shape[1] == 1:
        return optax.l2_loss(answers[:, 0], labels).mean()
    return optax.softmax_cross_entropy_with_integer_labels(answers, labels).mean()


@jax.jit
def _step(
    weights: Weights, average: Weights, state: Any, batch: Batch, rate: float, penalties: jax.Array
) -> tuple[Weights, Weights, Any]:
    def objective(weights: Weights) -> jax.Array:
        prior = penalties @ jnp.square(weights["table"]).sum(axis=1)
        return _loss(_forward(weights, batch), batch["label"]) + prior

    directions, state = optax.scale_by_adam().update(jax.grad(objective)(weights), state)
    weights = jax.tree.map(lambda old, direction: old - rate * direction, weights, directions)
    share = 1 / jnp.minimum(state.count, AVERAGED_STEPS)
    return weights, optax.incremental_update(weights, average, share), state


def _take(batch: Batch, rows: Integers) -> Batch:
    return {name: values[rows] for name, values in batch.items()}
