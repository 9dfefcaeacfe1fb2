"""Retrievers that go from a user's items to the other users of those, and on to their items."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import polars as pl

from features.columns import USER
from features.log import Log
from features.matrices import Sparse, damped, identity, scale_columns, scale_rows, unit_rows
from solution.predictor import Context
from solution.settings import Range
from solution.top_k.counts import Focus, Recency
from solution.top_k.scores import SparseProduct

Exponent = Annotated[float, Range(0.0, 1.0)]


@dataclass(frozen=True, eq=False)
class Walk:
    """`histories @ inward @ outward`, by way of each user's nearest `neighbours`, or of all.

    With `smoothing`, further `rounds` reach the neighbours' neighbours, each with that much of the
    weight of the round before.
    """

    histories: Sparse
    inward: Sparse
    outward: Sparse
    neighbours: int | None = None
    smoothing: float = 0.0
    rounds: int = 1

    def __call__(self, queries: pl.DataFrame) -> SparseProduct:
        users = queries[USER].to_numpy()
        if not self.neighbours:
            return SparseProduct(self.histories[users] @ self.inward, self.outward)
        places = np.arange(len(users) + 1, dtype=np.int32)
        themselves = Sparse(
            (np.ones(len(users)), users, places), (len(users), self.inward.shape[1])
        )
        weights = reached = self._step(self.histories[users], self.inward, themselves)
        for _ in range(self.rounds - 1 if self.smoothing else 0):
            items = self._step(reached, self.outward, themselves[:, :0])
            further = self._step(items, self.inward, themselves)
            scales = self.smoothing * reached.sum(axis=1) / further.sum(axis=1).clip(min=1e-30)
            weights = weights + (reached := scale_rows(further, scales))
        return SparseProduct(weights, self.outward)

    def _step(self, weights: Sparse, links: Sparse, excluded: Sparse) -> Sparse:
        assert self.neighbours
        return SparseProduct(weights, links).best(self.neighbours, excluded).matrix(links.shape[1])


@dataclass(frozen=True)
class GraphFilter:
    """A polynomial in the degree-normalised item-item matrix (Shen et al. 2021, Park et al. 2024).

    The three dampings are the exponents of the degrees of the user's items, of the users between,
    and of the item that is scored. Each product keeps only its largest cells, so a user's cost
    does not grow with the log.
    """

    item_damping: Exponent = 0.5
    user_damping: Exponent = 0.6
    popularity_damping: Exponent = 0.3
    smoothing: Annotated[float, Range(0.0, 4.0)] = 0.0
    powers: Annotated[int, Range(2, 3)] = 2
    neighbours: Annotated[int, Range(20, 3000, log=True)] = 300
    recency: Recency = 0.0
    focus: Focus = 0.0

    def fit(self, data: Log, context: Context) -> Walk:
        item_weights = damped(data.popularity, self.item_damping)
        inward = scale_columns(data.fans(), damped(data.activity, self.user_damping))
        fame = damped(data.popularity, self.popularity_damping)
        return Walk(
            data.weighted(focus=self.focus),
            scale_rows(inward, item_weights),
            scale_columns(data.weighted(self.recency), fame),
            self.neighbours,
            self.smoothing,
            self.powers,
        )


@dataclass(frozen=True)
class ItemNeighbours:
    """The sum of the user's items' similarities to the item, each keeping only its nearest.

    The similarity is an asymmetric cosine (Aiolli 2013), in which busy users count for less.
    """

    neighbours: Annotated[int, Range(5, 1000, log=True)] = 200
    user_damping: Exponent = 0.6
    item_damping: Exponent = 0.7
    popularity_damping: Exponent = 0.3
    recency: Recency = 0.0
    focus: Focus = 0.0

    def fit(self, data: Log, context: Context) -> SparseProduct:
        fans = scale_columns(data.fans(), damped(data.activity, self.user_damping))
        fame = damped(data.popularity, self.popularity_damping)
        together = SparseProduct(fans, scale_columns(data.weighted(self.recency), fame))
        nearest = together.best(self.neighbours, identity(data.shape[1])).matrix(data.shape[1])
        similarities = scale_rows(nearest, damped(data.popularity, self.item_damping))
        return SparseProduct(data.weighted(focus=self.focus), similarities)


@dataclass(frozen=True)
class UserUser:
    """The sum over all users of their cosine with this one, times their row."""

    def fit(self, data: Log, context: Context) -> Walk:
        rows = unit_rows(matrix := data.exact)
        return Walk(rows, Sparse(rows.T), matrix)


@dataclass(frozen=True)
class ItemItem:
    """The sum over all the user's items of their cosine with this one."""

    def fit(self, data: Log, context: Context) -> Walk:
        matrix, fans = data.exact, data.popularity
        columns = unit_rows(Sparse(matrix.T))
        # The user is left out of the fans of their own items.
        histories = scale_columns(matrix, np.sqrt(fans / np.maximum(fans - 1, 1)))
        return Walk(histories, columns, Sparse(columns.T))
