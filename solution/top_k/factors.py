"""Retrievers that factorise the matrix of interactions."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

from features.arrays import Floats
from features.log import Log
from features.matrices import Sparse
from solution.baselines.implicit_als import ImplicitAls
from solution.predictor import Context
from solution.settings import Range
from solution.top_k.scores import DenseProduct
from solution.visits import course


@dataclass(frozen=True)
class Als(ImplicitAls):
    rank: Annotated[int, Range(4, 512, log=True)] = ImplicitAls.rank
    penalty: Annotated[float, Range(1.0, 1000.0, log=True)] = ImplicitAls.penalty

    def fit(self, data: Log, context: Context) -> DenseProduct:  # type: ignore[override]
        model = self.suited_to(data.matrix)
        items = model.item_factors(data.matrix, context.seed)
        return DenseProduct(model.user_factors(data.matrix, items), items)

    def suited_to(self, matrix: Sparse) -> Self:
        """The whole penalty would shrink the factors of a tiny log to nothing."""
        share = (1 + matrix.nnz**0.5 / 4) / ImplicitAls.penalty
        return replace(self, penalty=self.penalty * min(share, 1))

    def item_factors(self, matrix: Sparse, seed: int) -> Floats:
        # Someone with one item links no two, and they are often half of all users.
        return self.factorise(matrix[matrix.sum(axis=1) > 1], seed)


@dataclass(frozen=True)
class TruncatedSvd(course.TruncatedSvd):
    def fit(self, data: Log, context: Context) -> DenseProduct:  # type: ignore[override]
        axes = self.links(data.matrix, context.seed).inward.copy()
        return DenseProduct(data.matrix @ axes, axes)
