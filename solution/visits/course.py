"""The Cornell course's three methods: two cosine sums and a truncated SVD.

The functions serve the predictors and `podium recommend`, and their source goes into the hand-in.
So they use nothing but NumPy, SciPy and the helpers that go in with them.
"""

from dataclasses import dataclass
from typing import Annotated

import scipy.sparse as sp

from features.arrays import Floats
from features.matrices import Sparse, identity, unit_rows
from features.svd import truncated_svd
from features.visit_data import VisitData
from solution.predictor import Context, Predict
from solution.settings import Range


def user_user(visits: Sparse, others: Sparse, candidates: Sparse) -> Floats:
    """For each row of `visits`: its cosine with each of the `others`, times their `candidates`."""
    cosines = unit_rows(visits) @ unit_rows(others).T
    return (cosines @ candidates).toarray()


def item_item(visits: Sparse, others: Sparse, candidates: Sparse) -> Floats:
    """For each row of `visits`: the sum of its columns' cosines with each of the `candidates`."""
    columns, candidate_columns = unit_rows(Sparse(others.T)), unit_rows(Sparse(candidates.T))
    return (visits @ columns @ candidate_columns.T).toarray()


def latent_factors(visits: Sparse, axes: Floats) -> Floats:
    """Each row of `visits`, projected on the leading right singular vectors, the `axes`."""
    return visits @ axes.T @ axes


@dataclass(frozen=True)
class UserUser:
    def fit(self, data: VisitData, context: Context) -> Predict:
        # The scores of single visits add up, which spares the users-by-users matrix.
        weights = user_user(identity(data.visible.shape[1]), data.visible, Sparse(data.target))
        return lambda visits: unit_rows(visits) @ weights


@dataclass(frozen=True)
class ItemItem:
    def fit(self, data: VisitData, context: Context) -> Predict:
        cosines = item_item(identity(data.visible.shape[1]), data.visible, Sparse(data.target))
        return lambda visits: visits @ cosines


@dataclass(frozen=True)
class TruncatedSvd:
    """Of the uncentred matrix."""

    rank: Annotated[int, Range(2, 100, log=True)] = 10

    def fit(self, data: VisitData, context: Context) -> Predict:
        axes, erased = self.axes(whole_matrix(data), context.seed), data.target.shape[1]

        def predict(visits: Sparse) -> Floats:
            blanks = Sparse((visits.shape[0], erased), dtype=visits.dtype)
            return latent_factors(sp.hstack([blanks, visits], format="csr"), axes)[:, :erased]

        return predict

    def axes(self, matrix: Sparse, seed: int) -> Floats:
        return truncated_svd(matrix, self.rank, seed)[2]


def whole_matrix(data: VisitData) -> Sparse:
    """The known users' rows as in their file, the erased columns first."""
    return sp.hstack([Sparse(data.target), data.visible], format="csr")
