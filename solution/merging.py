"""Joins finished submissions. Each function takes them stacked, and weights that sum to one."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from features.arrays import Flags, Floats, Integers
from features.matrices import padded
from solution.top_k.retrieval import reciprocal


def mean(ratings: Floats, weights: Floats) -> Floats:
    # Rounding must not carry a mean of the top rating past it.
    return (weights @ ratings).clip(ratings.min(axis=0), ratings.max(axis=0))


def vote(visits: Flags, weights: Floats) -> Flags:
    """Half the weight names a visit: F1 loses less by a false visit than by a missed one."""
    return np.tensordot(weights, visits, 1).round(9) >= 0.5


def fuse(lists: Integers, weights: Floats) -> Integers:
    """By reciprocal rank. A tie goes to the earlier file, and -1 is no item."""
    files, users, places = cells = ((lists >= 0) & (weights > 0)[:, None, None]).nonzero()
    votes = weights[files] * reciprocal(places.astype(float))
    ballots = pl.DataFrame({"user": users, "item": lists[cells], "vote": votes})
    totals = ballots.group_by("user", "item", maintain_order=True).agg(pl.sum("vote").round(12))
    ranked = totals.sort("vote", descending=True, maintain_order=True)
    return padded(ranked["user"], ranked["item"], lists.shape[1:])


MERGES: dict[str, tuple[str, Callable[[Any, Floats], Any]]] = {
    "ratings": ("the mean", mean),
    "visits": ("the vote", vote),
    "top-k": ("the rank fusion", fuse),
}
