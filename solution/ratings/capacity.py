"""How large a model the ratings can support, and how long its chain can run."""

import numpy as np

from features.columns import PAIR
from features.dataset import Dataset, per_dataset
from solution.kind import Settings

# The supports from which the rank steps up. docs/benchmarks.md has the measurements.
MIDDLING, DENSE, VERY_DENSE = 12, 32, 80
MOST_RATINGS_AT_FULL_RANK = 3_000_000
# What a sweep costs for each rating apart from the factors, counted in factors.
OVERHEAD = 16
# Sweeps times ratings, which keeps the whole Yelp dataset within ten minutes.
SPARSE_WORK = 3.5e8


@per_dataset
def support(data: Dataset) -> float:
    """The ratings behind each of a typical rating's two rows of factors."""
    users, items = (data.counts(side, data.known)[data.known[side].to_numpy()] for side in PAIR)
    return float(np.median(1 / (1 / users + 1 / items)))


def rank_for(data: Dataset) -> int:
    rank = (6, 12, 32, 64)[np.searchsorted([MIDDLING, DENSE, VERY_DENSE], support(data))]
    return rank if len(data.known) <= MOST_RATINGS_AT_FULL_RANK else min(rank, 32)


def is_sparse_and_dated(data: Dataset) -> bool:
    """There, factors say little and histories much."""
    return data.dated and support(data) < MIDDLING


def fast(data: Dataset) -> Settings:
    rank = {6: 4, 12: 6, 32: 16, 64: 32}[rank_for(data)]
    return {"bayes": {"rank": rank, "sweeps": 40 if rank < 16 else 60}}


def full(data: Dataset) -> Settings:
    rank = rank_for(data)
    sparse = int(np.clip(SPARSE_WORK / len(data.known), 50, 100))
    sweeps = sparse if rank < 32 else _sweeps(data, rank, 2e10, 200)
    return {"bayes": {"rank": rank, "sweeps": sweeps}}


def best(data: Dataset) -> Settings:
    rank, bags = rank_for(data), 2 if is_sparse_and_dated(data) else 1
    return {
        "bayes": {"rank": rank, "sweeps": _sweeps(data, rank, 3e10, 400 if rank >= 32 else 200)},
        "history": {"epochs": 8 if len(data.known) > 150_000 else 4, "bags": bags},
    }


def _sweeps(data: Dataset, rank: int, work: float, most: int) -> int:
    """`work` is in sweeps times ratings times factors."""
    return int(np.clip(work / len(data.known) / (rank + OVERHEAD), 100, most))
