"""Retrievers that only count: what everyone takes, and what the user has taken."""

from dataclasses import dataclass
from typing import Annotated

from features.columns import ITEM, USER
from features.log import AGE, Log
from features.matrices import identity, sparse
from solution.predictor import Context
from solution.settings import Range
from solution.top_k.scores import SameForAll, SparseProduct

# In a dated log. A `recency` of 10 counts the latest tenth of it most. See `Log.weighted`.
Recency = Annotated[float, Range(0.0, 60.0)]
Focus = Annotated[float, Range(0.0, 3.0)]


@dataclass(frozen=True)
class Popular:
    """The item's number of users."""

    recency: Recency = 0.0

    def fit(self, data: Log, context: Context) -> SameForAll:
        return SameForAll(data.recent_counts(ITEM, self.recency))


@dataclass(frozen=True)
class Habits:
    """How often the user has taken the item, for a task with repeats."""

    recency: Recency = 3.0

    def fit(self, data: Log, context: Context) -> SparseProduct:
        rows = data.interactions
        counts = sparse(rows[USER], rows[ITEM], data.shape, (-self.recency * rows[AGE]).exp())
        return SparseProduct(counts, identity(data.shape[1]))
