"""The Cornell course's three methods: two cosine sums and a truncated SVD."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import scipy.sparse as sp

from features.data import VisitData
from features.matrices import Sparse, truncated_svd, unit_rows
from solution.predictor import Context, Predict
from solution.settings import Range


@dataclass(frozen=True)
class UserUser:
    """The sum over the known users of their cosine with this one, times their row."""

    def fit(self, data: VisitData, context: Context) -> Predict:
        # Summing over users first spares the users-by-users matrix.
        weights = unit_rows(data.visible).T @ data.target
        return lambda visits: unit_rows(visits) @ weights


@dataclass(frozen=True)
class ItemItem:
    """The sum over the user's businesses of their cosine with this one."""

    def fit(self, data: VisitData, context: Context) -> Predict:
        visible, hidden = (unit_rows(Sparse(part.T)) for part in (data.visible, data.target))
        cosines = (visible @ hidden.T).toarray()
        return lambda visits: visits @ cosines


@dataclass(frozen=True)
class TruncatedSvd:
    """The user's row, projected on the leading right singular vectors of the uncentred matrix."""

    rank: Annotated[int, Range(2, 100, log=True)] = 10

    def fit(self, data: VisitData, context: Context) -> Predict:
        matrix = sp.hstack([Sparse(data.target), data.visible], format="csr")
        axes = truncated_svd(matrix, self.rank, context.seed)[2]
        hidden, visible = np.hsplit(axes, [data.target.shape[1]])
        return lambda visits: visits @ visible.T @ hidden
