"""The user and item tables, and what each of their columns is used for."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Final, NamedTuple, Self

import numpy as np
import polars as pl

from features.arrays import Integers
from features.columns import HAS_PROFILE, ID_OF, ID_PAIR, ITEM, ITEM_ID, PAIR, RATING, USER
from features.ids import CODE, Ids
from features.matrices import Sparse, membership, sparse

# What a field feeds: the trees, the Bayesian priors, a random effect for each partner, and a chart.
TREES: Final = "trees"
PRIOR: Final = "prior"
EFFECT: Final = "effect"
REPORT: Final = "report"

# A field's type is told by its column: numbers, text, lists of text, or lists of codes.
NUMBER: Final = "number"
CATEGORY: Final = "category"
TAGS: Final = "tags"
GRAPH: Final = "graph"
LABEL: Final = "label"


class Nouns(NamedTuple):
    """What a summary or a report calls these things."""

    item: str = "item"
    items: str = "items"
    rating: str = "rating"
    ratings: str = "ratings"


@dataclass(frozen=True)
class Field:
    """A column of the user or item table, and the feature group that `--without` knows it by."""

    side: str
    column: str
    group: str
    uses: tuple[str, ...] = (TREES, PRIOR, REPORT)


@dataclass(frozen=True, eq=False)
class Sides:
    """Everything known about users and items apart from their ratings.

    Each table has a row for each code: its id, `has_profile`, and columns that are null where a
    profile is silent. The last row has no id, and stands for anyone unknown. `title` is the column
    that holds the items' names. `raw` has the files' own fields, which only plug-ins read.
    """

    users: pl.DataFrame
    items: pl.DataFrame
    fields: tuple[Field, ...] = ()
    title: str | None = None
    raw: dict[str, pl.DataFrame] = dataclasses.field(default_factory=dict, compare=False)

    nouns: ClassVar[Nouns] = Nouns()

    def table(self, side: str) -> pl.DataFrame:
        return self.users if side == USER else self.items

    @cached_property
    def ids(self) -> dict[str, Ids]:
        return {side: Ids(side, self.table(side)[ID_OF[side]].head(-1)) for side in PAIR}

    def encode(self, rows: pl.DataFrame) -> pl.DataFrame:
        codes = (ids.encode(rows[ids.column]) for ids in self.ids.values() if ids.column in rows)
        return pl.DataFrame(codes).hstack(rows.drop(ID_PAIR, strict=False).get_columns())

    def decode(self, pairs: pl.DataFrame) -> pl.DataFrame:
        return pl.DataFrame(
            self.table(side)[ID_OF[side]].gather(pairs[side]) for side in PAIR if side in pairs
        )

    def column(self, field: Field) -> pl.Series:
        return self.table(field.side)[field.column]

    def type_of(self, field: Field) -> str:
        dtype = self.column(field).dtype
        if isinstance(dtype, pl.List):
            return TAGS if dtype.inner == pl.String else GRAPH
        return CATEGORY if dtype == pl.String else NUMBER

    def select(self, side: str, *types: str) -> list[Field]:
        """The fields of these types that hold any value."""
        own = (field for field in self.fields if field.side == side)
        return [f for f in own if self.type_of(f) in types and self.column(f).count()]

    def flags(self, side: str) -> list[Field]:
        """The fields that hold only 0 and 1."""
        numbers = self.select(side, NUMBER)
        return [f for f in numbers if self.column(f).cast(pl.Float64).is_in([0.0, 1.0]).all()]

    def flagged(self, field: Field) -> pl.DataFrame:
        """The codes that have a 1, with the field's name as their `label`."""
        rows = self.labels(field).filter(pl.col(LABEL).cast(pl.Boolean))
        return rows.with_columns(pl.lit(field.column).alias(LABEL))

    def labels(self, field: Field) -> pl.DataFrame:
        """A category or a list in long form: a row for each code and each `label` that it has."""
        rows = self.column(field).to_frame(LABEL).with_row_index(field.side)
        long = rows.explode(LABEL) if self.type_of(field) in (TAGS, GRAPH) else rows
        return long.drop_nulls().cast({field.side: CODE})

    def matrix(self, field: Field) -> Sparse:
        """Codes by the labels that several of them share, or for a graph, codes by codes."""
        rows, size = self.labels(field), len(self.table(field.side))
        if self.type_of(field) == GRAPH:
            return sparse(rows[field.side], rows[LABEL], (size, size))
        return membership(rows[field.side], rows[LABEL], size)

    def item_categories(self) -> Sparse:
        """Items by the labels of their first list, or else of their first category."""
        found = self.select(ITEM, TAGS) or self.select(ITEM, CATEGORY)
        return self.matrix(found[0]) if found else Sparse((len(self.items), 0), dtype=np.float32)

    def friendships(self) -> Sparse:
        """Users by users, from their first graph."""
        found, size = self.select(USER, GRAPH), len(self.users)
        return self.matrix(found[0]) if found else Sparse((size, size), dtype=np.float32)

    def traits(self) -> pl.DataFrame:
        """Rows of `item` and `label`: what an item is like, in words that a reason can quote."""
        tables = [self.labels(field) for field in self.select(ITEM, TAGS)]
        for field in self.select(ITEM, CATEGORY):
            named = (pl.lit(f"{field.column}=") + pl.col(LABEL)).alias(LABEL)
            tables.append(self.labels(field).with_columns(named))
        tables += map(self.flagged, self.flags(ITEM))
        return pl.concat([pl.DataFrame(schema={ITEM: CODE, LABEL: pl.String}), *tables])

    def listing(self) -> pl.DataFrame:
        """Each item's id, `name`, a `place` that tells namesakes apart, and any stated rating."""
        name = pl.col(self.title) if self.title else pl.lit(None, pl.String)
        blanks = {"place": pl.lit(None, pl.String), RATING: pl.lit(None, pl.Float64)}
        return self.items.select(ITEM_ID, name=name, **blanks).head(-1)

    def without(self, fields: Iterable[Field]) -> Self:
        """These columns go altogether, so that not even a plug-in finds them."""
        gone = set(fields)
        tables = (self.table(s).drop(f.column for f in gone if f.side == s) for s in PAIR)
        users, items = tables
        kept = tuple(field for field in self.fields if field not in gone)
        raw = {s: rows.drop(f.column for f in gone if f.side == s) for s, rows in self.raw.items()}
        return replace(self, users=users, items=items, fields=kept, raw=raw)

    def with_table(self, side: str, table: pl.DataFrame) -> Self:
        return replace(self, users=table) if side == USER else replace(self, items=table)

    def anonymous(self, side: str, codes: Integers) -> Self:
        """As if these users or items had no profile."""
        table = self.table(side)
        rows = np.arange(len(table))
        rows[codes] = len(table) - 1
        raw = {s: t[rows].with_columns(t[s]) if s == side else t for s, t in self.raw.items()}
        return replace(self.with_table(side, table[rows].with_columns(table[ID_OF[side]])), raw=raw)

    def before(self, pairs: pl.DataFrame) -> Self:
        """Without whatever each user did from the day of their first of these pairs on."""
        return self

    def have_profiles(self, side: str) -> pl.Series:
        return self.table(side)[HAS_PROFILE].head(-1)


def own_name(column: str) -> str:
    """Clear of the columns that Podium adds."""
    return f"{column}_" if column in (USER, ITEM, HAS_PROFILE) else column
