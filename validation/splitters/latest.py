"""Splitters that go by each user's latest ratings."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import polars as pl

from features.arrays import Flags, Floats, Integers
from features.columns import DAY, ITEM, TIME, USER
from features.dataset import Dataset
from validation.sampling import last_rows, random_rows
from validation.splitters.splitter import HOLDOUT_SEED, Fold, Order, Splitter, holdout_share

CHECK_SHARE = 1 / 3
LATEST_WEIGHT = 3.0


@dataclass(frozen=True, eq=False)
class RandomTunedOnLatest(Splitter):
    """Random rows, but tuning predicts each active user's last rating, or a seeded one."""

    def _search_rows(self, data: Dataset, seed: int) -> Integers:
        known = data.known
        if DAY in known and known[DAY].count():
            return last_rows(known, USER, [DAY, ITEM])
        shuffled = np.random.default_rng(seed).permutation(len(known))
        return last_rows(known.select(USER, shuffled=shuffled), USER, ["shuffled"])


@dataclass(frozen=True, eq=False)
class LatestPerUser(Splitter):
    """The test holds each user's latest ratings: for each code, as many as `counts` says.

    The stacker learns from random folds, in which the latest known ratings count most.
    """

    counts: Integers

    name: ClassVar[Order] = "latest"
    described: ClassVar[str] = "latest training ratings of the test's users"
    has_learning_curve: ClassVar[bool] = False
    # A user's very last rating is harder than the one before: by 1% on MovieLens, and 3% on Yelp.
    harder_by: ClassVar[float] = 0.03

    def holdout(self, data: Dataset) -> Fold[Dataset]:
        rows, size = self._latest(data), len(data.known)
        rows = _of_some_users(data, rows, size * holdout_share(size) / len(rows), HOLDOUT_SEED)
        # Nothing follows a test pair, so nothing may be seen to follow these.
        others = ~pl.col(USER).is_in(data.known[USER].gather(rows).implode())
        fold = Fold.of(replace(data, unlabelled=data.unlabelled.filter(others)), rows)
        return replace(fold, train=replace(fold.train, sides=data.sides.before(fold.queries)))

    def tuning(self, data: Dataset, seed: int) -> tuple[Fold[Dataset], Fold[Dataset]]:
        latest = self._latest(data)
        check = Fold.of(data, latest[random_rows(len(latest), CHECK_SHARE, seed)])
        return check, Fold.of(check.train, self._latest(check.train))

    def weights(self, data: Dataset, rows: Integers) -> Floats:
        return np.where(np.isin(rows, self._latest(data)), LATEST_WEIGHT, 1.0)

    def compared(self, data: Dataset, rows: Integers, seed: int) -> Flags:
        return np.isin(rows, self._latest(data))

    def _latest(self, data: Dataset) -> Integers:
        wanted = self.counts[data.known[USER].to_numpy()]
        rows = data.known.select(USER, TIME, ITEM, wanted=wanted).with_row_index()
        rows = rows.filter(pl.col("wanted") > 0).sort(TIME, ITEM, "index", descending=True)
        latest = rows.filter(pl.int_range(pl.len()).over(USER) < pl.col("wanted"))
        return np.sort(latest["index"].to_numpy()).astype(np.int64)


def _of_some_users(data: Dataset, rows: Integers, share: float, seed: int) -> Integers:
    users, user = np.unique(data.known[USER].to_numpy()[rows], return_inverse=True)
    return rows[np.isin(user, random_rows(len(users), min(share, 1), seed))]
