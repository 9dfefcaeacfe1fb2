"""What a predictor or a feature builder may see. Graded answers are never part of it."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np
import polars as pl
import scipy.sparse as sp

from features.arrays import Floats, Integers
from features.biases import Biases
from features.columns import BUSINESS, DAY, RESIDUAL, STARS, USER
from features.matrices import Sparse
from features.sides import Sides


class Data(Hashable, Protocol):
    """Rows with a known target, beside questions without one. A row is a rating or a user."""

    @property
    def target(self) -> Floats: ...

    @property
    def unlabelled(self) -> Any: ...

    def questions(self, rows: Integers) -> Any:
        """Known rows as they would be asked, with their answers removed."""

    def hold_out(self, rows: Integers) -> Self:
        """The same data after forgetting the answers of `rows`, which join the unlabelled."""


@dataclass(frozen=True, eq=False)
class RatingData:
    """The data of `stars` and `last-review`.

    `known` has `user`, `business` and `stars`, with `day` and `words` where the files give them.
    `unlabelled` has the pairs that were rated in secret, with `day` if the task tells it.
    """

    known: pl.DataFrame
    unlabelled: pl.DataFrame
    sides: Sides

    @property
    def target(self) -> Floats:
        return self.known[STARS].to_numpy()

    @property
    def dated(self) -> bool:
        """Whether a question comes with its day."""
        return DAY in self.unlabelled.columns

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.sides.users), len(self.sides.businesses)

    def profiles(self, side: str) -> pl.DataFrame:
        """The profile table of `user` or `business`, with the codes as a column."""
        table = {USER: self.sides.users, BUSINESS: self.sides.businesses}[side]
        return table.with_columns(pl.int_range(pl.len(), dtype=pl.Int32).alias(side))

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """Every pair: the known ones in their order, then the unlabelled ones."""
        return pl.concat([self.known.select(self.unlabelled.columns), self.unlabelled])

    @cached_property
    def biases(self) -> Biases:
        return Biases.fit(self.known, self.sides)

    @cached_property
    def residuals(self) -> pl.DataFrame:
        """`known`, with what the bias model leaves unexplained."""
        residual = self.target - self.biases.predict(self.known)
        return self.known.with_columns(pl.Series(RESIDUAL, residual))

    def questions(self, rows: Integers) -> pl.DataFrame:
        return self.known.select(self.unlabelled.columns)[rows]

    def hold_out(self, rows: Integers) -> Self:
        kept = np.delete(np.arange(len(self.known)), rows)
        unlabelled = pl.concat([self.questions(rows), self.unlabelled])
        return replace(self, known=self.known[kept], unlabelled=unlabelled)


@dataclass(frozen=True, eq=False)
class VisitData:
    """The data of `visits`: users by businesses, split into the erased columns and the rest.

    `visible` and `target` are the known users' two parts. `unlabelled` is the new users' visible
    part, and a question is a row like it.
    """

    visible: Sparse
    target: Floats
    unlabelled: Sparse

    def questions(self, rows: Integers) -> Sparse:
        return self.visible[rows]

    def hold_out(self, rows: Integers) -> Self:
        kept = np.delete(np.arange(len(self.target)), rows)
        unlabelled = sp.vstack([self.questions(rows), self.unlabelled], format="csr")
        return type(self)(self.visible[kept], self.target[kept], unlabelled)
