"""The splitter for a test with more new users or items than a random holdout would have."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import polars as pl
import scipy

from features.arrays import Flags, Floats, Integers
from features.columns import HAS_PROFILE, PAIR
from features.dataset import Dataset
from validation.splitters.splitter import (
    FOLDS,
    HOLDOUT_SEED,
    MOST_STACKER_ROWS,
    Fold,
    Splitter,
    among_rest,
    holdout_share,
)

LEAST_NEW_ROWS, LEAST_EXCESS = 10, 0.02
BANDS = 40
THINNINGS = np.geomspace(0.05, 1, 12)


@dataclass(frozen=True, eq=False)
class Newcomers:
    """The test's new users, or items: their `share` of its rows, and each one's `counts` of them.

    `profiled` of them have a profile. Where they have fewer rows than the others, the test is
    taken to hold a sample of their ratings, so a stand-in is asked `asked_share` of its own.
    """

    side: str
    share: float
    counts: Integers
    profiled: float
    asked_share: float

    @classmethod
    def of(cls, data: Dataset, test: pl.DataFrame, side: str) -> Self | None:
        """None if holding out random rows leaves about as many without a rating."""
        known, asked = data.counts(side, data.known), data.counts(side, test)
        new = (known == 0) & (asked > 0)
        share, usual = asked[new].sum() / max(len(test), 1), (known == 1).sum() / known.sum()
        if asked[new].sum() < LEAST_NEW_ROWS or share < 2 * usual + LEAST_EXCESS:
            return None
        profiled = data.sides.table(side)[HAS_PROFILE].to_numpy()[new].mean()
        return cls(side, float(share), asked[new], float(profiled), _thinning(known, asked[new]))

    def stand_ins(self, asked: Integers, rows: float, rng: np.random.Generator) -> Flags:
        """Codes that would be `asked` as often as the newcomers: about so many `rows` in all."""
        bands = np.frexp(asked)[1]
        wanted = np.bincount(np.frexp(self.counts)[1], minlength=BANDS)
        odds: Floats = wanted[bands] / np.bincount(bands)[bands]
        return rng.random(len(asked)) < odds * rows / max(float(odds @ asked), 1)


def _thinning(known: Integers, counts: Integers) -> float:
    """The share of rows to keep, at random, for the `known` counts to look like `counts`."""

    def typical(sizes: Integers) -> float:
        return float(scipy.special.xlogy(sizes, sizes).sum() / max(sizes.sum(), 1))

    rng = np.random.default_rng(HOLDOUT_SEED)
    thinned = np.maximum.accumulate([typical(rng.binomial(known, share)) for share in THINNINGS])
    return float(np.interp(typical(counts), thinned, THINNINGS))


@dataclass(frozen=True, eq=False)
class ColdStart(Splitter):
    """Whole users or items are held out, beside random rows, in the test's proportions."""

    newcomers: tuple[Newcomers, ...]

    described: ClassVar[str] = "training rows, as many of new users and items as in the test"

    @classmethod
    def like(cls, data: Dataset, test: pl.DataFrame) -> Self | None:
        found = tuple(filter(None, (Newcomers.of(data, test, side) for side in PAIR)))
        return cls(found) if found else None

    def holdout(self, data: Dataset) -> Fold[Dataset]:
        size = len(data.known)
        fold = self._draw(data, 1, size * holdout_share(size), HOLDOUT_SEED)[0]
        # A newcomer has no validation pairs that would show how active it is.
        others = data.unlabelled
        for new in self.newcomers:
            gone = data.counts(new.side, fold.train.known) == 0
            gone &= data.counts(new.side, data.known) > 0
            others = others.filter(~gone[others[new.side].to_numpy()])
        return replace(
            fold, train=replace(fold.train, unlabelled=pl.concat([fold.queries, others]))
        )

    def folds(self, data: Dataset, count: int, seed: int) -> list[Fold[Dataset]]:
        size = min(len(data.known) / FOLDS, MOST_STACKER_ROWS)
        return self._draw(data, min(count, int(MOST_STACKER_ROWS / size)), size, seed + 1)

    def tuning(self, data: Dataset, seed: int) -> tuple[Fold[Dataset], Fold[Dataset]]:
        check = self.folds(data, 1, seed)[0]
        return check, self.folds(check.train, 1, seed)[0]

    def groups(self, data: Dataset, rows: Integers) -> Integers:
        return data.known[max(self.newcomers, key=lambda new: new.share).side].to_numpy()[rows]

    def _draw(self, data: Dataset, count: int, size: float, seed: int) -> list[Fold[Dataset]]:
        """Disjoint folds that each ask up to `size` rows, and remove no more than a fifth."""
        rng, total = np.random.default_rng(seed), len(data.known)
        cost = sum(new.share / new.asked_share for new in self.newcomers)
        warm = max(1 - sum(new.share for new in self.newcomers), 0)
        size = min(size, total / FOLDS / (cost + warm))
        unused, folds = np.ones(total, bool), []
        for _ in range(count):
            sides, asked, removed = data.sides, np.zeros(total, bool), np.zeros(total, bool)
            for new in self.newcomers:
                owners, kept = data.known[new.side].to_numpy(), rng.random(total) < new.asked_share
                counts = data.counts(new.side, data.known.select(new.side).filter(kept))
                chosen = new.stand_ins(counts, size * new.share, rng)
                removed |= chosen[owners]
                asked |= chosen[owners] & kept
                faceless = chosen & (rng.random(len(chosen)) >= new.profiled)
                sides = sides.anonymous(new.side, np.flatnonzero(faceless))
            asked |= ~removed & (rng.random(total) * unused.sum() < size * warm)
            rows, dropped = (
                np.flatnonzero(asked & unused),
                np.flatnonzero(removed & ~(asked & unused)),
            )
            unused[rows] = False
            if 0 < len(rows) < total - len(dropped):
                rest = replace(data.drop(dropped), sides=sides)
                folds.append(replace(Fold.of(rest, among_rest(total, dropped, rows)), rows=rows))
        # With a handful of users or items, none can be spared.
        return folds or Splitter().folds(data, count, seed)
