"""The splitter of `visits`: known users, with the same columns erased as the test users have."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import polars as pl

from features.arrays import Flags, Floats, Integers
from features.duplicates import twins
from features.visit_data import VisitData
from validation.matching import Matching
from validation.sampling import k_fold, random_rows
from validation.splitters.splitter import FOLDS, HOLDOUT_SEED, Fold, Splitter, among_rest

HOLDOUT_SHARE = 0.2
COMPARISON_SHARE = 0.6
# Users with fewer visits match by chance, and a test user matches them as often.
DISTINCTIVE_VISITS = 5


@dataclass(frozen=True, eq=False)
class ErasedColumns(Splitter):
    """`activity` is each test user's number of visible visits. Equal rows are never parted."""

    activity: Floats

    described: ClassVar[str] = "held-out users, matched to the test users by activity"

    def holdout(self, data: VisitData) -> Fold[VisitData]:
        return self._folds(data, [random_rows(len(data.target), HOLDOUT_SHARE, HOLDOUT_SEED)])[0]

    def folds(self, data: VisitData, count: int, seed: int) -> list[Fold[VisitData]]:
        return self._folds(data, k_fold(len(data.target), FOLDS, seed)[:count])

    def tuning(self, data: VisitData, seed: int) -> tuple[Fold[VisitData], Fold[VisitData]]:
        size = len(data.target)
        search, check = self._folds(data, k_fold(size, 4, seed + 1)[:2])
        return check, Fold.of(check.train, among_rest(size, check.rows, search.rows))

    def weights(self, data: VisitData, rows: Integers) -> Floats:
        return Matching.by_activity(data.visible.sum(axis=1)[rows], self.activity).weights()

    def compared(self, data: VisitData, rows: Integers, seed: int) -> Flags:
        return np.isin(_leaders(data)[rows], random_rows(len(data.target), COMPARISON_SHARE, seed))

    def _folds(self, data: VisitData, parts: list[Integers]) -> list[Fold[VisitData]]:
        leaders = _leaders(data)
        whole = [np.flatnonzero(np.isin(leaders, rows)) for rows in parts]
        usable = all(0 < len(rows) <= len(leaders) / 2 for rows in whole)
        return [Fold.of(data, rows) for rows in (whole if usable else parts)]


def row_hashes(data: VisitData) -> pl.Series:
    """Equal for equal rows: each is a sum of random numbers, one for each visit."""
    erased = data.target.shape[1]
    marks = np.random.default_rng(0).integers(2**48, size=erased + data.visible.shape[1])
    sums = data.target.astype(np.int64) @ marks[:erased]
    return pl.Series(sums + data.visible.astype(np.int64) @ marks[erased:])


def _leaders(data: VisitData) -> Integers:
    visits = data.visible.sum(axis=1) + data.target.sum(axis=1)
    return twins(row_hashes(data), visits >= DISTINCTIVE_VISITS)
