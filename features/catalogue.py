"""A whole folder as a top list sees it: who went where, and what each item is like."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from features.arrays import Flags, Floats, Integers
from features.builders.common import attach
from features.columns import ITEM, ITEM_ID, RATING, USER
from features.errors import InputError
from features.ids import CODE
from features.log import Log
from features.matrices import Sparse
from features.sides import LABEL, Nouns
from features.tables import Names

MOST_LISTED = 100


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Users by items: `rated` marks the pairs that no list may hold, and `liked` those that count.

    `items` has `item_id`, `name`, `place` and the mean `rating`. The ids of a matrix are its row
    and column numbers, from one. `traits` are labels, such as an item's categories. A matrix has
    no `log`, and only a rating folder tells its columns' `names`.
    """

    users: pl.Series
    items: pl.DataFrame
    rated: Sparse
    liked: Sparse
    traits: pl.DataFrame
    nouns: Nouns
    log: Log | None = None
    names: Names | None = None

    @classmethod
    def of(cls, log: Log, names: Names | None = None) -> Self:
        sides, rows = log.sides, log.known
        ratings = pl.col(RATING) if RATING in rows else pl.lit(None, pl.Float64)
        means = rows.with_columns(mean=ratings).group_by(ITEM).agg(pl.mean("mean"))
        items = attach(sides.listing().with_row_index(ITEM), means, ITEM)
        return cls(
            sides.ids[USER].ids,
            items.with_columns(pl.coalesce(RATING, "mean")).drop(ITEM, "mean"),
            log.excluded[:-1, :-1],
            log.exact[:-1, :-1],
            sides.traits().unique(maintain_order=True),
            sides.nouns,
            log,
            names,
        )

    @classmethod
    def of_matrix(cls, visits: Flags, names: list[str] | None, nouns: Nouns) -> Self:
        # Published answers have six decimals, which single precision does not reach.
        matrix, (users, columns) = Sparse(visits, dtype=np.float64), visits.shape
        items = pl.DataFrame({ITEM_ID: np.arange(columns) + 1}).with_columns(
            pl.Series("name", names or [None] * columns, pl.String),
            pl.lit(None, pl.String).alias("place"),
            pl.lit(None, pl.Float64).alias(RATING),
        )
        traits = pl.DataFrame(schema={ITEM: CODE, LABEL: pl.String})
        return cls(pl.Series(np.arange(users) + 1), items, matrix, matrix, traits, nouns)

    @property
    def is_matrix(self) -> bool:
        return self.users.dtype.is_integer()

    @cached_property
    def popularity(self) -> Floats:
        return self.liked.sum(axis=0)

    @cached_property
    def fans(self) -> Sparse:
        """Items by the users who like them."""
        return Sparse(self.liked.T)

    def id_of(self, item: int) -> int | str:
        return self._labels[item][0]

    def name_of(self, item: int) -> str:
        return self._labels[item][1] or str(self.id_of(item))

    def find_user(self, user: int | str) -> int:
        code = self.users.cast(pl.String).index_of(_typed(user))
        if code is None:
            known = f"users count from 1 to {len(self.users):,}"
            hint = known if self.is_matrix else "for someone new, use --liked"
            raise InputError(f"there is no user {user!r}; {hint}")
        return code

    def find_item(self, item: int | str) -> int:
        """By id, or else by a name that only one item has."""
        found = self._matches(item)
        if len(found) == 1:
            return found[ITEM].item()
        if len(found):
            cause = f"{len(found)} {self.nouns.items} are called {item!r}; give the id of one:"
            raise InputError(cause + _listed(found))
        cause = f"there is no {self.nouns.item} {item!r}"
        if self.is_matrix:
            cause += f"; columns count from 1 to {len(self.items):,}"
        part = _folded(pl.col("name")).str.contains(_folded(pl.lit(_typed(item))), literal=True)
        if len(near := self._numbered.filter(part)):
            cause += "; these names contain it:" + _listed(near)
        raise InputError(cause)

    def find_items(self, entries: Sequence[int | str]) -> Integers:
        """An entry is one item, or else several with commas between them, quoted as in CSV."""
        codes: list[int] = []
        for entry in entries:
            parts: Sequence[int | str] = [entry]
            if self._matches(entry).is_empty():
                line = " ".join(str(entry).splitlines())[: csv.field_size_limit()]
                parts = next(csv.reader([line], skipinitialspace=True)) or parts
            codes += map(self.find_item, parts)
        return np.unique(np.array(codes, np.int64))

    @cached_property
    def _labels(self) -> list[tuple[int | str, str | None]]:
        return self.items.select(ITEM_ID, "name").rows()

    @cached_property
    def _numbered(self) -> pl.DataFrame:
        return self.items.with_row_index(ITEM)

    def _matches(self, item: int | str) -> pl.DataFrame:
        text = pl.lit(_typed(item))
        by_id = self._numbered.filter(pl.col(ITEM_ID).cast(pl.String) == text)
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
        f"\n  {item}  {name!r}" + (f" in {place!r}" if place else "")
        for item, name, place in found.select(ITEM_ID, "name", "place")[:MOST_LISTED].rows()
    ]
    more = len(found) - len(lines)
    return "".join(lines) + (f"\n  and {more:,} more" if more else "")
