"""Each user's or item's days or seconds, for finding those next to any pair's."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from features.arrays import Floats, Integers
from features.columns import DAY, TIME
from features.dataset import Dataset
from features.matrices import cell_keys


def ticks(pairs: pl.DataFrame, unit: str) -> pl.Series:
    """The `day` as it is, or the `time` in seconds."""
    return pairs[TIME].dt.epoch("s") if unit == TIME else pairs[DAY].cast(pl.Int64)


def clock(data: Dataset, pairs: pl.DataFrame) -> pl.Series:
    return ticks(pairs, TIME if data.timed else DAY)


@dataclass(frozen=True, eq=False)
class Timeline:
    """`rows` has one row for each code of `side` and day, in that order, or second, by its `unit`.

    A search gives each pair's row and the time to it: infinite where its owner has no such row.
    """

    side: str
    rows: pl.DataFrame
    unit: str = DAY

    @classmethod
    def of(cls, pairs: pl.DataFrame, side: str, *summaries: pl.Expr, unit: str = DAY) -> Self:
        moment = pl.col(TIME).dt.truncate("1s") if unit == TIME else pl.col(DAY)
        return cls(side, pairs.group_by(side, moment).agg(summaries).sort(side, unit), unit)

    def values(self, column: str) -> Floats:
        return self.rows[column].to_numpy()

    def before(self, pairs: pl.DataFrame, inclusive: bool = True) -> tuple[Integers, Floats]:
        places = np.searchsorted(self._keys, self._key(pairs), "right" if inclusive else "left")
        return self._found(places - 1, pairs)

    def after(self, pairs: pl.DataFrame) -> tuple[Integers, Floats]:
        return self._found(np.searchsorted(self._keys, self._key(pairs), "right"), pairs)

    @cached_property
    def _keys(self) -> Integers:
        return self._key(self.rows)

    def _key(self, rows: pl.DataFrame) -> Integers:
        return cell_keys(rows[self.side].to_numpy(), ticks(rows, self.unit).to_numpy())

    def _found(self, places: Integers, pairs: pl.DataFrame) -> tuple[Integers, Floats]:
        rows = places.clip(0, len(self.rows) - 1)
        gaps = np.abs(self._keys[rows] - self._key(pairs))
        return rows, np.where((rows == places) & (gaps < 2**31), gaps, np.inf)
