"""Splitters that go by each user's latest ratings."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import polars as pl

from features.arrays import Flags, Floats, Integers
from features.columns import DAY, ITEM, TIME, USER
from features.dataset import Dataset, per_dataset
from validation.sampling import last_rows, random_rows
from validation.splitters.splitter import (
    HOLDOUT_SEED,
    MOST_STACKER_ROWS,
    Fold,
    Order,
    Splitter,
    among_rest,
    holdout_share,
    within_limit,
)

CHECK_SHARE = 1 / 3
LATEST_WEIGHT = 3.0
MOST_HIDDEN_SHARE = 0.4
# Rows from further back cost a fit of every predictor, and teach the stacker no more.
ENOUGH_PAST_ROWS = 30_000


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

    def past_only(self) -> Splitter:
        return PastOfEachUser(self.counts)

    def tuning(self, data: Dataset, seed: int) -> tuple[Fold[Dataset], Fold[Dataset]]:
        latest = self._latest(data)
        check = Fold.of(data, latest[random_rows(len(latest), CHECK_SHARE, seed)])
        return check, Fold.of(check.train, self._latest(check.train))

    def weights(self, data: Dataset, rows: Integers) -> Floats:
        return np.where(np.isin(rows, self._latest(data)), LATEST_WEIGHT, 1.0)

    def compared(self, data: Dataset, rows: Integers, seed: int) -> Flags:
        return np.isin(rows, self._latest(data))

    def _latest(self, data: Dataset) -> Integers:
        return np.flatnonzero(_depths(data) < self.counts[data.known[USER].to_numpy()])


@dataclass(frozen=True, eq=False)
class PastOfEachUser(LatestPerUser):
    """Each fold steps further back in its users' histories, and sees none of their later ratings.

    That leaves the stacker far fewer rows, but weighs fairly a predictor that uses only the past.
    """

    def folds(self, data: Dataset, count: int, seed: int) -> list[Fold[Dataset]]:
        """Users who are not in the test take part too, as if they had a typical number in it."""
        users, size = data.known[USER].to_numpy(), len(data.known)
        depths, typical = _depths(data), int(np.median(self.counts[self.counts > 0]))
        steps = depths // np.where(self.counts > 0, self.counts, typical)[users]
        has_past = depths < data.counts(USER, data.known)[users] - 1
        parts: list[Integers] = [
            np.flatnonzero(has_past & (steps == step)) for step in range(count)
        ]
        if not len(parts[0]):
            return super().folds(data, count, seed)
        parts[0] = _of_some_users(data, parts[0], MOST_STACKER_ROWS / len(parts[0]), seed)
        folds = []
        for step, rows in enumerate(within_limit(parts)):
            later = np.flatnonzero((steps < step) & np.isin(users, users[rows]))
            if step and not 0 < len(rows) <= size * MOST_HIDDEN_SHARE - len(later):
                break
            # The later pairs stay, without their ratings, to show which rating is a user's last.
            past = data.hold_out(later, last=True).hold_out(among_rest(size, later, rows))
            past = replace(past, sides=data.sides.before(data.queries(rows)))
            folds.append(Fold(rows, past, data.target[rows]))
            if sum(len(fold.rows) for fold in folds) > ENOUGH_PAST_ROWS:
                break
        return folds


@per_dataset
def _depths(data: Dataset) -> Integers:
    """For each known rating, how many later ones its user has."""
    rows = data.known.select(USER, TIME, ITEM).with_row_index()
    depths = pl.int_range(pl.len()).reverse().over(USER, order_by=[TIME, ITEM, "index"])
    return rows.select(depths).to_series().to_numpy()


def _of_some_users(data: Dataset, rows: Integers, share: float, seed: int) -> Integers:
    users, user = np.unique(data.known[USER].to_numpy()[rows], return_inverse=True)
    return rows[np.isin(user, random_rows(len(users), min(share, 1), seed))]
