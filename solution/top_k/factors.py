"""Retrievers that factorise the matrix of interactions."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np

from features.arrays import Floats
from features.log import Log
from features.matrices import Sparse, damped, scale_columns
from solution.baselines.implicit_als import Factorisation
from solution.predictor import Context
from solution.settings import Range
from solution.top_k.scores import DenseProduct
from solution.visits import course


@dataclass(frozen=True)
class Als(Factorisation):
    """Implicit ALS. `popularity_damping` lowers the confidence in popular items."""

    rank: Annotated[int, Range(4, 512, log=True)] = Factorisation.rank
    penalty: Annotated[float, Range(1.0, 1000.0, log=True)] = Factorisation.penalty
    popularity_damping: Annotated[float, Range(0.0, 1.0)] = 0.0

    def fit(self, data: Log, context: Context) -> DenseProduct:
        model, counts = self.suited_to(data.matrix), data.popularity
        usual = data.matrix.nnz / max(np.count_nonzero(counts), 1)
        weights = damped(counts, self.popularity_damping) * usual**self.popularity_damping
        matrix = scale_columns(data.matrix, weights)
        items = model.item_factors(matrix, context.seed)
        return DenseProduct(model.user_factors(matrix, items), items)

    def suited_to(self, matrix: Sparse) -> Self:
        """The whole penalty would shrink the factors of a tiny log to nothing."""
        share = (1 + matrix.nnz**0.5 / 4) / Factorisation.penalty
        return replace(self, penalty=self.penalty * min(share, 1))

    def item_factors(self, matrix: Sparse, seed: int) -> Floats:
        # Someone with one item links no two, and they are often half of all users.
        return self.factorise(matrix[np.diff(matrix.indptr) > 1], seed)


@dataclass(frozen=True)
class TruncatedSvd:
    """The cell in the low-rank reconstruction of the uncentred matrix."""

    rank: Annotated[int, Range(2, 100, log=True)] = course.TruncatedSvd.rank

    def fit(self, data: Log, context: Context) -> DenseProduct:
        axes = course.TruncatedSvd(self.rank).links(data.exact, context.seed).inward.copy()
        return DenseProduct(data.matrix @ axes, axes)
