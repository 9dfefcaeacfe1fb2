"""From ids to integer codes."""

from collections.abc import Iterable
from itertools import count
from typing import Self

import polars as pl

from features.columns import HAS_PROFILE, ID_OF

CODE = pl.Int32


class Ids:
    """The ids of the users, or of the items. A code is a position among them.

    The code after the last stands for every id that comes later, so that a fitted model can be
    asked about anyone.
    """

    def __init__(self, side: str, ids: pl.Series) -> None:
        self.side, self.column = side, ID_OF[side]
        self.ids = ids.cast(pl.String).rechunk().alias(self.column)
        # A join or an Enum would index all the ids anew for each block of a file. Sorted hashes
        # are an index that lasts, and ten times as quick to search as the ids themselves.
        self._seed = next(seed for seed in count() if self.ids.hash(seed).is_unique().all())
        hashes = self.ids.hash(self._seed)
        self._hashes, self._codes = hashes.sort(), hashes.arg_sort().cast(CODE)

    @classmethod
    def among(cls, side: str, tables: Iterable[pl.DataFrame | None]) -> Self:
        """The distinct ids of these tables, sorted."""
        return cls(side, distinct_ids(side, tables).sort())

    def __len__(self) -> int:
        return len(self.ids)

    def find(self, ids: pl.Series) -> pl.Series:
        """The codes of these ids: null for one that is not here."""
        nearest = self._hashes.search_sorted(ids.hash(self._seed))
        codes = self._codes.gather(nearest, null_on_oob=True).alias(self.side)
        return pl.select(pl.when(self.ids.gather(codes) == ids).then(codes)).to_series()

    def encode(self, ids: pl.Series) -> pl.Series:
        return self.find(ids).fill_null(len(self))

    def codes(self) -> pl.DataFrame:
        return pl.select(pl.int_range(len(self) + 1, dtype=CODE).alias(self.side))

    def table(self, profiles: pl.DataFrame | None = None) -> pl.DataFrame:
        """A row for each code, with the columns of `profiles`, which are keyed by code."""
        everyone = self.ids.clone().extend_constant(None, 1).to_frame()
        if profiles is None:
            return everyone.with_columns(pl.lit(False).alias(HAS_PROFILE))
        found = profiles.select(pl.lit(True).alias(HAS_PROFILE), pl.all())
        rows = (
            self.codes().join(found, self.side, how="left", maintain_order="left").drop(self.side)
        )
        return everyone.hstack(rows.with_columns(pl.col(HAS_PROFILE).fill_null(False)))


def distinct_ids(side: str, tables: Iterable[pl.DataFrame | None]) -> pl.Series:
    """Of those tables that name this side."""
    column = ID_OF[side]
    return pl.concat(t[column] for t in tables if t is not None and column in t).unique()


def no_match(side: str, stated: str, wanted: str) -> str:
    return f"names no {side} of the competition: it has ids like {stated!r}, not like {wanted!r}"
