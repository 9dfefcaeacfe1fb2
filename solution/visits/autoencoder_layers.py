"""The autoencoders' layers and losses, in JAX."""

from typing import Any

import jax
import jax.numpy as jnp
import optax

from features.arrays import Columns


def shallow_loss(weights: Columns, batch: Any) -> jax.Array:
    """A batch has the inputs, the dropout factors, the targets, and each one's weight."""
    inputs, kept, targets, importance = batch
    hidden = jax.nn.relu(inputs @ weights["encoder"] + weights["offsets"]) * kept
    return _cross_entropy(hidden @ weights["decoder"] + weights["odds"], targets, importance)


def deep_loss(weights: Columns, batch: Any) -> jax.Array:
    visits, kept, targets, importance = jax.tree.map(lambda a: a.astype(jnp.float32), batch)
    return _cross_entropy(_deep_logits(weights, visits, kept / kept.mean()), targets, importance)


@jax.jit
def deep_probabilities(weights: Columns, visits: Any) -> jax.Array:
    return jax.nn.sigmoid(_deep_logits(weights, visits, (1.0, 1.0)))


def _deep_logits(weights: Columns, visits: Any, kept: Any) -> jax.Array:
    count = visits.sum(axis=1, keepdims=True)
    taste = visits @ weights["encoder"] / jnp.sqrt(count + 1)
    hidden = jnp.tanh(taste + jnp.log1p(count) * weights["activity"] + weights["offsets"])
    inner = jax.nn.gelu(jax.nn.standardize(hidden) @ weights["inward"]) * kept[0]
    return (hidden + inner @ weights["outward"]) * kept[1] @ weights["decoder"] + weights["odds"]


def _cross_entropy(logits: jax.Array, targets: jax.Array, importance: jax.Array) -> jax.Array:
    return (optax.sigmoid_binary_cross_entropy(logits, targets) * importance).sum(axis=1).mean()
