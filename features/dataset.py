"""What a predictor or a feature builder may see. The answers that are scored are never in it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from threading import Lock
from typing import Any, Concatenate, ParamSpec, Protocol, Self, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from features.arrays import Floats, Integers
from features.biases import Biases
from features.columns import DAY, PAIR, RATING, RESIDUAL, TIME
from features.errors import choose
from features.ids import CODE
from features.scale import Scale
from features.sides import Sides

Arguments = ParamSpec("Arguments")
Derived = TypeVar("Derived")
Owner = TypeVar("Owner", bound="Data")

_LOCKS: "WeakKeyDictionary[Data, dict[Hashable, Lock]]" = WeakKeyDictionary()


class Data(Hashable, Protocol):
    """Rows with a known target, beside queries without one. A row is a rating or a user."""

    @property
    def target(self) -> Floats: ...

    @property
    def unlabelled(self) -> Any: ...

    @property
    def scale(self) -> Scale: ...

    def queries(self, rows: Integers) -> Any:
        """Known rows as they would be asked, with their answers removed."""

    def hold_out(self, rows: Integers, last: bool = False) -> Self:
        """Forget the answers of `rows`, which become the first unlabelled ones, or the `last`."""

    def clip_and_fill(self, queries: Any, scores: Floats) -> Floats:
        """Make a predictor's scores usable: the one place for the cold-start fallback."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """Ratings, and the tables that describe their users and items.

    `known` has `user`, `item` and `rating`, with `time`, `day` and `words` where the files give
    them. `unlabelled` has the pairs that were rated in secret, with `day` if the task tells it,
    and `time` too if that says more.
    """

    known: pl.DataFrame
    unlabelled: pl.DataFrame
    sides: Sides
    scale: Scale

    @property
    def target(self) -> Floats:
        return self.known[RATING].to_numpy()

    @property
    def dated(self) -> bool:
        """Whether a query comes with its day."""
        return DAY in self.unlabelled.columns

    @property
    def timed(self) -> bool:
        """Whether it comes with the time of day too."""
        return TIME in self.unlabelled.columns

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.sides.users), len(self.sides.items)

    def profiles(self, side: str) -> pl.DataFrame:
        """The table of `user` or `item`, with the codes as a column."""
        return self.sides.table(side).with_columns(pl.int_range(pl.len(), dtype=CODE).alias(side))

    def raw(self, table: str) -> pl.DataFrame:
        """The fields of a side table as text, beside the codes of its users or items."""
        return choose(self.sides.raw, table, "side table")

    def counts(self, side: str, rows: pl.DataFrame) -> Integers:
        """How many of `rows` each user, or each item, has."""
        return np.bincount(rows[side].to_numpy(), minlength=len(self.sides.table(side)))

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """Every pair: the known ones in their order, then the unlabelled ones."""
        return pl.concat([self.known.select(self.unlabelled.columns), self.unlabelled])

    @cached_property
    def biases(self) -> Biases:
        return Biases.fit(self.known, self.shape)

    @cached_property
    def residuals(self) -> pl.DataFrame:
        """`known`, with what the bias model leaves unexplained."""
        residual = self.target - self.biases.predict(self.known)
        return self.known.with_columns(pl.Series(RESIDUAL, residual))

    def queries(self, rows: Integers) -> pl.DataFrame:
        return self.known.select(self.unlabelled.columns)[rows]

    def as_queries(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Coded pairs in the form of `unlabelled`. One with no day follows the latest rating.

        One with no time of day follows all of its day's.
        """
        if not self.dated:
            return pairs.select(PAIR)
        latest = pl.lit(self.known[DAY].max(), pl.Int32)
        day = (pl.coalesce(DAY, latest) if DAY in pairs else latest).alias(DAY)
        if not self.timed:
            return pairs.select(*PAIR, day)
        unit = self.unlabelled.schema[TIME]
        midnight = (day + 1).cast(pl.Date).cast(unit)
        time = pl.coalesce(pl.col(TIME).cast(unit), midnight) if TIME in pairs else midnight
        return pairs.select(*PAIR, day, time.alias(TIME))

    def hold_out(self, rows: Integers, last: bool = False) -> Self:
        parts = [self.queries(rows), self.unlabelled]
        return replace(self.drop(rows), unlabelled=pl.concat(parts[::-1] if last else parts))

    def drop(self, rows: Integers) -> Self:
        """The same data, as if these ratings had never been given."""
        return replace(self, known=self.known[np.delete(np.arange(len(self.known)), rows)])

    def clip_and_fill(self, queries: pl.DataFrame, scores: Floats) -> Floats:
        if (unknown := ~np.isfinite(scores)).any():
            scores = np.where(unknown, self.biases.predict(queries), scores)
        return self.scale.clip(scores).astype(np.float32)


def with_days(rows: pl.DataFrame) -> pl.DataFrame:
    if TIME not in rows:
        return rows
    return rows.with_columns(pl.col(TIME).dt.epoch("d").cast(pl.Int32).alias(DAY))


def per_dataset(
    derive: Callable[Concatenate[Owner, Arguments], Derived],
) -> Callable[Concatenate[Owner, Arguments], Derived]:
    """Keep a function's result on the dataset, so that a later batch of pairs only looks it up."""

    @wraps(derive)
    def kept(data: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Derived:
        results = vars(data).setdefault("_derived", {})
        key = (derive.__module__, derive.__qualname__, *args, *kwargs.items())
        # Another thread that wants the same waits for it, and does not derive a copy.
        with _LOCKS.setdefault(data, {}).setdefault(key, Lock()):
            if key not in results:
                results[key] = derive(data, *args, **kwargs)
        return results[key]

    return kept
