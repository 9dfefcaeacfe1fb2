"""Retrievers that factorise the matrix of interactions."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np

from features.arrays import Floats
from features.log import Log
from features.matrices import Sparse, damped, normalised, scale_columns
from features.svd import leading_axes
from solution.implicit_als import Factorisation
from solution.predictor import Context
from solution.settings import Range
from solution.top_k.scores import DenseProduct
from solution.visits import course


@dataclass(frozen=True)
class Als(Factorisation):
    """Implicit ALS. `popularity_damping` lowers the confidence in popular items.

    So many `start_rounds` of subspace iteration find the first factors. With none they are random.
    """

    rank: Annotated[int, Range(4, 512, log=True)] = Factorisation.rank
    penalty: Annotated[float, Range(1.0, 1000.0, log=True)] = Factorisation.penalty
    popularity_damping: Annotated[float, Range(0.0, 1.0)] = 0.0
    start_rounds: Annotated[int, Range(0, 10, searched=False)] = 0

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
        linking = matrix[np.diff(matrix.indptr) > 1]
        is_warm = self.start_rounds and linking.nnz
        return self.factorise(linking, seed, self._start(linking, seed) if is_warm else None)

    def _start(self, matrix: Sparse, seed: int) -> Floats:
        """From the singular vectors, two sweeps do what seven do from noise."""
        axes, _ = leading_axes(normalised(matrix.sign()), self.rank, seed, self.start_rounds)
        axes *= np.bincount(matrix.indices, minlength=matrix.shape[1])[:, None] ** 0.25
        # Long enough that the penalty does not flatten the first sweep's users.
        return axes * np.sqrt(3 * self.penalty / ((axes**2).sum(axis=0) + 1e-9))


@dataclass(frozen=True)
class TruncatedSvd:
    """The cell in the low-rank reconstruction of the uncentred matrix."""

    rank: Annotated[int, Range(2, 100, log=True)] = course.TruncatedSvd.rank

    def fit(self, data: Log, context: Context) -> DenseProduct:
        axes = course.TruncatedSvd(self.rank).axes(data.exact, context.seed).T.copy()
        return DenseProduct(data.matrix @ axes, axes)
