"""A whole folder as a top list sees it: who went where, and what each business is like."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from features.arrays import Floats, Integers
from features.columns import BUSINESS, BUSINESS_ID
from features.errors import InputError
from features.matrices import Sparse
from features.sides import CODE, empty_table

MOST_LISTED = 100


@dataclass(frozen=True, eq=False)
class Directory:
    """Users by businesses: `rated` marks every pair in any file, and `liked` those that may count.

    `businesses` has `business_id`, `name`, `city` and `average_stars`. The ids of a matrix are its
    row and column numbers, from one. `traits` are labels, such as a business's categories.
    """

    users: pl.Series
    businesses: pl.DataFrame
    rated: Sparse
    liked: Sparse
    traits: pl.DataFrame = empty_table({BUSINESS: CODE, "trait": pl.String})

    @property
    def is_matrix(self) -> bool:
        return self.users.dtype.is_integer()

    @cached_property
    def popularity(self) -> Floats:
        return self.liked.sum(axis=0)

    def id_of(self, business: int) -> int | str:
        return self.businesses[BUSINESS_ID][int(business)]

    def name_of(self, business: int) -> str:
        return self.businesses["name"][int(business)] or str(self.id_of(business))

    def find_user(self, user: int | str) -> int:
        code = self.users.cast(pl.String).index_of(_typed(user))
        if code is None:
            known = f"users count from 1 to {len(self.users):,}"
            hint = known if self.is_matrix else "for someone new, name businesses with --liked"
            raise InputError(f"there is no user {user!r}; {hint}")
        return code

    def find_business(self, business: int | str) -> int:
        """By id, or else by a name that only one business has."""
        found = self._matches(business)
        if len(found) == 1:
            return found[BUSINESS].item()
        if len(found):
            cause = f"{len(found)} businesses are called {business!r}; give the id of one:"
            raise InputError(cause + _listed(found))
        cause = f"there is no business {business!r}"
        if self.is_matrix:
            cause += f"; columns count from 1 to {len(self.businesses):,}"
        part = _folded(pl.col("name")).str.contains(_folded(pl.lit(_typed(business))), literal=True)
        if len(near := self._numbered.filter(part)):
            cause += "; these names contain it:" + _listed(near)
        raise InputError(cause)

    def find_businesses(self, entries: Sequence[int | str]) -> Integers:
        """An entry is one business, or else several with commas between them, quoted as in CSV."""
        codes: list[int] = []
        for entry in entries:
            parts: Sequence[int | str] = [entry]
            if self._matches(entry).is_empty():
                line = " ".join(str(entry).splitlines())[: csv.field_size_limit()]
                parts = next(csv.reader([line], skipinitialspace=True)) or parts
            codes += map(self.find_business, parts)
        return np.unique(np.array(codes, np.int64))

    @cached_property
    def _numbered(self) -> pl.DataFrame:
        return self.businesses.with_row_index(BUSINESS)

    def _matches(self, business: int | str) -> pl.DataFrame:
        text = pl.lit(_typed(business))
        by_id = self._numbered.filter(pl.col(BUSINESS_ID).cast(pl.String) == text)
        by_name = self._numbered.filter(_folded(pl.col("name")) == _folded(text))
        return by_id if len(by_id) else by_name


def _typed(text: int | str) -> str:
    """A command line can hold bytes that are no text, which Polars refuses."""
    return str(text).strip().encode(errors="replace").decode()


def _folded(name: pl.Expr) -> pl.Expr:
    """Few keyboards have the curly apostrophe that many names do."""
    return name.str.to_lowercase().str.replace_all("\u2019", "'").str.normalize()


def _listed(found: pl.DataFrame) -> str:
    lines = [
        f"\n  {business}  {name!r}" + (f" in {city!r}" if city else "")
        for business, name, city in found.select(BUSINESS_ID, "name", "city")[:MOST_LISTED].rows()
    ]
    more = len(found) - len(lines)
    return "".join(lines) + (f"\n  and {more:,} more" if more else "")
