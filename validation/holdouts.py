"""Held-out ratings as stand-ins for a test set: how like it they are, and what they can claim."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from features.columns import PAIR, TIME
from features.dataset import Dataset
from validation.intervals import LEAST_UNITS, Clusters, LikeRows
from validation.reweighting import Reweighting, reweight
from validation.splitters.splitter import Splitter

AMPLE_ROWS, AMPLE_SHARE = 30, 0.2
PERIODS = 8


@dataclass(frozen=True)
class Holdout:
    """`rows` have their ratings. As `queries` they lead the unlabelled pairs of `train`."""

    train: Dataset
    rows: pl.DataFrame
    queries: pl.DataFrame
    reweighting: Reweighting
    resampler: LikeRows

    @classmethod
    def of(
        cls,
        train: Dataset,
        rows: pl.DataFrame,
        final: Dataset,
        test: pl.DataFrame,
        splitter: Splitter,
    ) -> Self:
        """`final` will predict the queries `test`."""
        queries = train.unlabelled[: len(rows)]
        if test.is_empty() or (train is final and _same_pairs(queries, test)):
            return cls(train, rows, queries, Reweighting(np.ones(len(rows)), []), LikeRows())
        test = test.unique(maintain_order=True)
        reweighting = reweight(train, queries, final, test)
        clusters = [Clusters(queries[side].to_numpy(), test[side].to_numpy()) for side in PAIR]
        if splitter.drifts and TIME in rows:
            periods = (rows[TIME].rank("ordinal").to_numpy() - 1) * PERIODS // len(rows)
            clusters.append(Clusters(periods, PERIODS + np.arange(len(test)) % PERIODS))
        resampler = LikeRows(
            len(test), reweighting.weights, clusters, not reweighting.lacking, splitter.harder_by
        )
        return cls(train, rows, queries, reweighting, resampler)

    @property
    def effective_rows(self) -> float:
        return self.reweighting.effective_rows

    @property
    def is_ample(self) -> bool:
        return self.effective_rows >= max(AMPLE_ROWS, AMPLE_SHARE * len(self.rows))

    @property
    def weighting(self) -> str:
        """Words to follow a description of the rows."""
        return ", weighted to be like the test's" if self.reweighting.differ else ""

    @property
    def notes(self) -> list[str]:
        if lacking := self.reweighting.lacking:
            return [
                f"No rows like the test's can be held out: they differ in {lacking}. "
                "So the estimate may be far off, and no interval is claimed."
            ]
        if self.effective_rows < LEAST_UNITS:
            return ["Too few rows can be held out for an interval."]
        return []


def _same_pairs(first: pl.DataFrame, second: pl.DataFrame) -> bool:
    return len(first) == len(second) and first.sort(pl.all()).equals(second.sort(pl.all()))
