"""Ways to pick rows. Each returns sorted row numbers."""

import numpy as np
import polars as pl

from features.arrays import Flags, Integers

ACTIVE_USER_RATINGS = 5


def k_fold(size: int, folds: int, seed: int) -> list[Integers]:
    """Disjoint random parts that cover every row. None is empty, so few rows give fewer."""
    shuffled = np.random.default_rng(seed).permutation(size)
    return [np.sort(part) for part in np.array_split(shuffled, min(folds, size))]


def group_k_fold(groups: Integers, folds: int, seed: int) -> list[Integers]:
    """The same, with each group's rows in one part."""
    distinct, group = np.unique(groups, return_inverse=True)
    return [np.flatnonzero(np.isin(group, part)) for part in k_fold(len(distinct), folds, seed)]


def random_rows(size: int, share: float, seed: int) -> Integers:
    """About `share` of the rows, and at least one."""
    # A stream of its own, or these rows would be the first fold of `k_fold` under the same seed.
    rng = np.random.default_rng([seed, size])
    return np.sort(rng.choice(size, max(round(size * share), 1), replace=False))


def other_rows(size: int, rows: Integers) -> Integers:
    return np.delete(np.arange(size), rows)


def last_rows(
    ratings: pl.DataFrame, user: str, order: list[str], least: int = ACTIVE_USER_RATINGS
) -> Integers:
    """The last row, by the `order` columns and then by line, of each user with `least` rows."""
    last = (
        ratings.select(user, *order)
        .with_row_index()
        .filter(pl.len().over(user) >= least)
        .sort(*order, "index")
        .unique(user, keep="last")
    )
    return np.sort(last["index"].to_numpy()).astype(np.int64)


def fewer_misses(hits: Flags, misses: Flags, most: int, seed: int) -> Flags:
    """Every hit, and about so many of the misses at the most."""
    return hits | misses & (np.random.default_rng(seed).random(hits.shape) * misses.sum() < most)
