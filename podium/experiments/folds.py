"""The fits that another tool repeats to join the stack, and the `row_id` of each query."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from features.arrays import Integers
from features.dataset import Data
from podium.competitions.competition import Split, text_digest
from validation.splitters.splitter import FOLDS

ROW_ID: Final = "row_id"
VALIDATION: Final = "validation"
TEST: Final = "test"
# A row_id's first three digits tell which folds it is from. With eleven digits in all, it comes
# whole through a float and through a spreadsheet.
ROWS_A_STAMP = 10**8


@dataclass(frozen=True, eq=False)
class PlannedFit:
    """It learns from the known rows of `data`, and answers the unlabelled `rows`.

    A fold's are `held_out` from the split's training rows. The test's have no `truth`.
    """

    name: str
    data: Data
    rows: Integers
    row_ids: Integers
    truth: Any = None
    held_out: Integers | None = None

    @property
    def queries(self) -> Any:
        return self.data.unlabelled[self.rows]


@dataclass(frozen=True)
class PlannedFits:
    """Where the validation rows are the test, `test` is `validation`."""

    folds: list[PlannedFit]
    validation: PlannedFit
    test: PlannedFit

    @classmethod
    def of(cls, split: Split, seed: int) -> "PlannedFits":
        """With every fold, so that the numbers do not depend on how many a preset uses."""
        folds = split.splitter.folds(split.train, FOLDS, seed)
        asked = split.validation.rows, split.test.rows
        stamp = hashlib.sha256(split.training_digest.encode())
        for rows in (*(fold.rows for fold in folds), *asked):
            stamp.update(rows.astype("<i8").tobytes())
        stamp.update(text_digest(split.test.ids).encode())
        sizes = [*(len(fold.rows) for fold in folds), *map(len, asked)]
        first = (100 + int(stamp.hexdigest(), 16) % 900) * ROWS_A_STAMP
        *ids, scored, tested = np.split(first + np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
        planned = [
            PlannedFit(f"fold_{n}", f.train, np.arange(len(f.rows)), ids[n], f.truth, f.rows)
            for n, f in enumerate(folds)
        ]
        validation = PlannedFit(VALIDATION, split.train, asked[0], scored, split.truth)
        test = PlannedFit(TEST, split.final, asked[1], tested)
        return cls(planned, validation, validation if split.test is split.validation else test)

    def __iter__(self) -> Iterator[PlannedFit]:
        return iter(dict.fromkeys([*self.folds, self.validation, self.test]))

    @property
    def row_ids(self) -> Integers:
        """They follow each other without a gap."""
        return np.concatenate([fit.row_ids for fit in self])
