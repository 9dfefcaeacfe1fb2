"""What a predictor of `visits` may see."""

from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np
import polars as pl
import scipy.sparse as sp

from features.arrays import Floats, Integers
from features.columns import ITEM
from features.errors import choose
from features.ids import CODE
from features.matrices import Sparse
from features.scale import BINARY, Scale


@dataclass(frozen=True, eq=False)
class VisitData:
    """The data of `visits`: users by items, split into the erased columns and the rest.

    `visible` and `target` are the known users' two parts. `unlabelled` is the new users' visible
    part, and a query is a row like it.
    """

    visible: Sparse
    target: Floats
    unlabelled: Sparse
    raw_tables: dict[str, pl.DataFrame] = field(default_factory=dict, compare=False)

    scale: ClassVar[Scale] = BINARY

    def raw(self, table: str) -> pl.DataFrame:
        return choose(self.raw_tables, table, "side table")

    def queries(self, rows: Integers) -> Sparse:
        return self.visible[rows]

    def hold_out(self, rows: Integers, last: bool = False) -> Self:
        kept = np.delete(np.arange(len(self.target)), rows)
        parts = [self.queries(rows), self.unlabelled]
        unlabelled = sp.vstack(parts[::-1] if last else parts, format="csr")
        return type(self)(self.visible[kept], self.target[kept], unlabelled, self.raw_tables)

    def clip_and_fill(self, queries: Sparse, scores: Floats) -> Floats:
        return np.where(np.isfinite(scores), scores, self.target.mean(axis=0)).astype(np.float32)


def raw_names(names: pl.Series) -> dict[str, pl.DataFrame]:
    """The one side table of `visits`."""
    return {ITEM: names.to_frame("name").with_row_index(ITEM).cast({ITEM: CODE})}
