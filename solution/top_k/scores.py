"""A score for every user and item, kept as factors so that it is never held whole."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol, Self

import numpy as np
import polars as pl

from features.arrays import Floats, Integers
from features.columns import USER
from features.matrices import CELLS_AT_ONCE, Sparse, cell_keys, csr_arrays


class Lists(NamedTuple):
    """A row for each user. Where there is no item, the code is -1 and the score NaN."""

    items: Integers
    scores: Floats

    @classmethod
    def empty(cls, users: int, length: int) -> Self:
        shape = (users, length)
        return cls(np.full(shape, -1, np.int32), np.full(shape, np.nan, np.float32))

    def ranked(self) -> Self:
        """The best first, and equals as they were."""
        # Integers that hold the score and the place sort far quicker than a stable argsort.
        losses = np.fmin(-self.scores.astype(np.float32), np.float32(np.inf)).view(np.int32)
        keys = cell_keys(
            np.where(losses < 0, -(losses & 0x7FFFFFFF), losses),
            np.arange(self.scores.size).reshape(losses.shape),
        )
        cells = np.sort(keys, axis=1) & 0xFFFFFFFF
        return type(self)(self.items.ravel()[cells], self.scores.ravel()[cells])

    def matrix(self, width: int) -> Sparse:
        is_item = self.items >= 0
        ends = np.concatenate([[0], is_item.sum(axis=1).cumsum()]).astype(np.int32)
        return Sparse((self.scores[is_item], self.items[is_item], ends), (len(ends) - 1, width))


class Scores(Protocol):
    """Of some users, for all items."""

    def best(self, keep: int, excluded: Sparse) -> Lists:
        """In no order."""

    def dense(self) -> Floats: ...


@dataclass(frozen=True, eq=False)
class SparseProduct:
    """`left @ right`. Only items with a positive score are listed.

    With a row for every user it is a fitted retriever, and calling it picks the queries' rows.
    """

    left: Sparse
    right: Sparse

    def __call__(self, queries: pl.DataFrame) -> Self:
        return type(self)(self.left[queries[USER].to_numpy()], self.right)

    def best(self, keep: int, excluded: Sparse) -> Lists:
        from solution.top_k.kernels import best_of_product

        lists = Lists.empty(self.left.shape[0], keep)
        left, right, barred = map(csr_arrays, (self.left, self.right, excluded))
        best_of_product(left, right, barred, self.right.shape[1], *lists)
        return lists

    def dense(self) -> Floats:
        return (self.left @ self.right).toarray()


@dataclass(frozen=True, eq=False)
class DenseProduct:
    """The same for `users @ items.T`. A user whose factors are all zero gets no list."""

    users: Floats
    items: Floats

    def __call__(self, queries: pl.DataFrame) -> Self:
        return type(self)(self.users[queries[USER].to_numpy()], self.items)

    def best(self, keep: int, excluded: Sparse) -> Lists:
        lists, known = Lists.empty(len(self.users), keep), np.flatnonzero(self.users.any(axis=1))
        # Fewer users at once than this would have the product wait for memory.
        size = max(CELLS_AT_ONCE // len(self.items), 128)
        for rows in np.array_split(known, len(known) // size + 1):
            found = Table(self.users[rows] @ self.items.T).best(keep, excluded[rows])
            lists.items[rows], lists.scores[rows] = found
        return lists

    def dense(self) -> Floats:
        return self.users @ self.items.T


@dataclass(frozen=True, eq=False)
class Table:
    """Scores that are written out, and which `best` may write over. NaN is no score."""

    values: Floats

    def best(self, keep: int, excluded: Sparse) -> Lists:
        from solution.top_k.kernels import best_of_rows

        values = np.ascontiguousarray(self.values, np.float32)
        values[excluded.nonzero()] = -np.inf
        best_of_rows(values, *(lists := Lists.empty(len(values), keep)))
        return lists

    def dense(self) -> Floats:
        return self.values


@dataclass(frozen=True, eq=False)
class SameForAll:
    """One score for each item, of which the positive are listed. It is its own fitted retriever."""

    values: Floats

    def __call__(self, queries: pl.DataFrame) -> Self:
        return self

    def best(self, keep: int, excluded: Sparse) -> Lists:
        from solution.top_k.kernels import first_allowed

        items = Lists.empty(excluded.shape[0], keep).items
        first_allowed(self._order, csr_arrays(excluded), len(self.values), items)
        return Lists(items, np.where(items < 0, np.nan, self.values[items]).astype(np.float32))

    def dense(self) -> Floats:
        return self.values[None]

    @cached_property
    def _order(self) -> Integers:
        return np.argsort(-self.values, kind="stable")[: np.count_nonzero(self.values > 0)]
