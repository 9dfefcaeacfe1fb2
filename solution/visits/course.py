"""The Cornell course's three methods: two cosine sums and a truncated SVD.

Each is written once, as links, for the predictor and for `podium recommend`. They compute in the
precision of the matrix that they are given.
"""

from dataclasses import dataclass
from typing import Annotated

import scipy.sparse as sp

from features.dataset import VisitData
from features.matrices import Sparse, truncated_svd, unit_rows
from solution.links import Links
from solution.predictor import Context, Predict
from solution.settings import Range


@dataclass(frozen=True)
class UserUser:
    """The sum over the known users of their cosine with this one, times their row."""

    def fit(self, data: VisitData, context: Context) -> Predict:
        # Summing over users first spares the users-by-users matrix.
        weights = self.links(data.visible, Sparse(data.target)).table()
        return lambda visits: unit_rows(visits) @ weights

    def links(self, visible: Sparse, target: Sparse) -> Links:
        """For a row of length one."""
        return Links(Sparse(unit_rows(visible).T), target)


@dataclass(frozen=True)
class ItemItem:
    """The sum over the user's items of their cosine with this one."""

    def fit(self, data: VisitData, context: Context) -> Predict:
        cosines = self.links(data.visible, Sparse(data.target)).table()
        return lambda visits: visits @ cosines

    def links(self, visible: Sparse, target: Sparse) -> Links:
        return Links(unit_rows(Sparse(visible.T)), unit_rows(Sparse(target.T)).T)


@dataclass(frozen=True)
class TruncatedSvd:
    """The user's row, projected on the leading right singular vectors of the uncentred matrix."""

    rank: Annotated[int, Range(2, 100, log=True)] = 10

    def fit(self, data: VisitData, context: Context) -> Predict:
        axes, erased = self.links(whole_matrix(data), context.seed), data.target.shape[1]
        return Links(axes.inward[erased:], axes.outward[:, :erased]).scores

    def links(self, matrix: Sparse, seed: int) -> Links:
        axes = truncated_svd(matrix, self.rank, seed)[2]
        return Links(axes.T, axes)


def whole_matrix(data: VisitData) -> Sparse:
    """The known users' rows as in their file, the erased columns first."""
    return sp.hstack([Sparse(data.target), data.visible], format="csr")
