"""The splitter for a test that follows all the training rows in time."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import polars as pl

from features.arrays import Integers
from features.columns import PAIR, TIME, USER
from features.dataset import Dataset
from validation.splitters.splitter import MOST_STACKER_ROWS, Fold, Order, Splitter, within_limit

LEAST_SHARE, MOST_SHARE = 0.05, 0.12
MOST_WINDOWS = 4


@dataclass(frozen=True, eq=False)
class AfterDate(Splitter):
    """Windows of time with about the test's `size` in rows, each predicted from its past alone.

    Unless the test is `dated`, a window's pairs lose their days as the test's have.
    """

    size: int
    dated: bool

    name: ClassVar[Order] = "latest"
    described: ClassVar[str] = "latest training rows"
    has_learning_curve: ClassVar[bool] = False
    drifts: ClassVar[bool] = True

    def holdout(self, data: Dataset) -> Fold[Dataset]:
        return self.folds(data, 1, 0)[0]

    def folds(self, data: Dataset, count: int, seed: int) -> list[Fold[Dataset]]:
        total = len(data.known)
        size = min(np.clip(self.size, total * LEAST_SHARE, total * MOST_SHARE), MOST_STACKER_ROWS)
        size = max(round(size), 1)
        latest_first = data.known.select(pl.arg_sort_by(TIME, maintain_order=True)).to_numpy()[::-1]
        count = max(min(count, MOST_WINDOWS, total // size // 2), 1)
        windows = within_limit(list(latest_first[: count * size].reshape(count, size)))
        return [self._fold(data, windows[: n + 1]) for n in range(len(windows))]

    def tuning(self, data: Dataset, seed: int) -> tuple[Fold[Dataset], Fold[Dataset]]:
        check = self.holdout(data)
        return check, self.holdout(check.train)

    def groups(self, data: Dataset, rows: Integers) -> Integers:
        return data.known[USER].to_numpy()[rows]

    def _fold(self, data: Dataset, windows: list[Integers]) -> Fold[Dataset]:
        rows, past = np.sort(windows[-1]).astype(np.int64), data.drop(np.concatenate(windows))
        queries = data.queries(rows)
        queries = past.as_queries(queries if self.dated else queries.select(PAIR))
        past = replace(past, unlabelled=queries, sides=past.sides.before(queries))
        return Fold(rows, past, data.target[rows])
