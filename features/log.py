"""The data of a top-k task: an interaction log, and the users to make lists for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Final, Self

import numpy as np
import polars as pl

from features.arrays import Flags, Floats, Integers
from features.columns import HAS_PROFILE, ITEM, PAIR, RATING, TIME, USER
from features.dataset import Dataset, per_dataset
from features.matrices import Sparse, sparse, thinned

AGE: Final = "age"  # the share of the log that is later: 0 for the latest, and for all if undated
LEAST_CANDIDATES = 100
# A walk through an item reaches so many of its users at most, which keeps its cost in bounds.
MOST_FANS = 2000


@dataclass(frozen=True, eq=False)
class Log(Dataset):
    """`known` has `user` and `item`, with `rating`, `time` and `day` where the files give them.

    A query is a `user`, who gets so many `candidates` in rank order. They include the user's own
    items only with `repeats`. A row rated below `least_liked` is no interaction, but is not listed.
    """

    candidates: int = LEAST_CANDIDATES
    repeats: bool = False
    least_liked: float | None = None

    @classmethod
    def of_likes(cls, data: Dataset) -> Self:
        """A like is a rating from the middle of the scale up, or a pair whose rating is secret."""
        rows = pl.concat(
            [data.known.select(*PAIR, RATING), data.unlabelled.select(PAIR)], how="diagonal"
        )
        pairs = rows.group_by(PAIR, maintain_order=True).agg(pl.mean(RATING))
        middle = (data.scale.low + data.scale.high) / 2
        return cls(pairs, pairs.select(USER).clear(), data.sides, data.scale, least_liked=middle)

    @property
    def target(self) -> Floats:
        """One for an interaction, and zero for a row that is rated too low."""
        if self.least_liked is None:
            return np.ones(len(self.known), np.float32)
        return (self.known[RATING] >= self.least_liked).fill_null(True).cast(pl.Float32).to_numpy()

    @property
    def dated(self) -> bool:
        return TIME in self.known

    @cached_property
    def interactions(self) -> pl.DataFrame:
        """The rows that count, with their `age`."""
        age = 1 - pl.col(TIME).rank("max") / pl.len() if self.dated else pl.lit(0.0)
        return self.known.filter(self.target > 0).with_columns(age.cast(pl.Float64).alias(AGE))

    @cached_property
    def matrix(self) -> Sparse:
        """Users by items, with a one for each pair that has an interaction."""
        rows = self.interactions
        return sparse(rows[USER], rows[ITEM], self.shape).sign()

    @property
    def exact(self) -> Sparse:
        """The same in double precision, which a score with six decimals needs."""
        return self.matrix.astype(np.float64)

    @cached_property
    def activity(self) -> Integers:
        """Each user's number of different items."""
        return np.diff(self.matrix.indptr)

    @cached_property
    def popularity(self) -> Integers:
        """Each item's number of different users."""
        return np.bincount(self.matrix.indices, minlength=self.shape[1])

    @cached_property
    def excluded(self) -> Sparse:
        """The pairs that no list may hold."""
        if not self.repeats and self.least_liked is None:
            return self.matrix
        rows = self.known.clear() if self.repeats else self.known
        return sparse(rows[USER], rows[ITEM], self.shape).sign()

    @cached_property
    def listable(self) -> Flags:
        """Whether an item is known. One that is only in held-out rows would give those away."""
        return (self.counts(ITEM, self.known) > 0) | self.sides.items[HAS_PROFILE].to_numpy()

    def weighted(self, recency: float = 0.0, focus: float = 0.0) -> Sparse:
        """`matrix`, with less weight on what is old in the log, and on what is old for its user.

        Those weights are exp(-recency * age), and n ** -focus for the user's nth latest item.
        """
        if not (self.dated and (recency or focus)):
            return self.matrix
        pairs = _latest(self)
        weights = (-recency * pairs[AGE]).exp() * pairs["nth"] ** -float(focus)
        return sparse(pairs[USER], pairs[ITEM], self.shape, weights)

    def fans(self, recency: float = 0.0) -> Sparse:
        """Items by users. A sample stands for the users of a very popular item."""
        return thinned(Sparse(self.weighted(recency).T), MOST_FANS)

    def recent_counts(self, side: str, recency: float) -> Floats:
        """The interactions of each user or item, each counted as exp(-recency * age)."""
        return self.weighted(recency).sum(axis=int(side == USER), dtype=np.float64)


@per_dataset
def _latest(log: Log) -> pl.DataFrame:
    pairs = log.interactions.group_by(PAIR, maintain_order=True).agg(pl.min(AGE))
    return pairs.with_columns(nth=pl.col(AGE).rank("min").over(USER).cast(pl.Float64))


def candidates_for(k: int) -> int:
    """Enough for a re-ranker to choose from."""
    return max(LEAST_CANDIDATES, 3 * k)
