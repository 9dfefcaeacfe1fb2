"""Implicit ALS, a factorisation that ranks (Hu, Koren and Volinsky 2008).

Every cell is fitted to 0 or 1, and a visit counts `1 + confidence` times. The `implicit` library
does the solving.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from features.arrays import Flags, Floats, Integers
from features.dataset import VisitData
from features.matrices import Sparse
from solution.links import Links
from solution.predictor import Context, Predict
from solution.settings import Range
from solution.visits.course import whole_matrix

# A sweep starts from the last one's answer, so few steps of conjugate gradients will do.
SWEEP_STEPS = 2


@dataclass(frozen=True)
class ImplicitAls:
    rank: Annotated[int, Range(4, 128, log=True)] = 32
    confidence: Annotated[float, Range(0.5, 50.0, log=True)] = 3.0
    penalty: Annotated[float, Range(1.0, 300.0, log=True)] = 30.0
    sweeps: Annotated[int, Range(1, 100, searched=False)] = 10

    def fit(self, data: VisitData, context: Context) -> Predict:
        factors = self.factorise(whole_matrix(data), context.seed)
        # A new user's erased cells are unknown, not zero, so only the visible ones place them.
        erased, visible = np.vsplit(factors, [data.target.shape[1]])

        def predict(visits: Sparse) -> Floats:
            with self._solver(context.seed) as solver:
                solver.item_factors = visible
                users = solver.recalculate_user(range(visits.shape[0]), _for_implicit(visits))
            return users @ erased.T

        return predict

    def factorise(self, matrix: Sparse, seed: int) -> Floats:
        """The items' factors."""
        with self._solver(seed) as solver:
            solver.fit(_for_implicit(matrix), show_progress=False)
        return solver.item_factors

    def links(self, factors: Floats, visited: Integers, visible: Flags) -> Links:
        """One user's scores, split among their items (Hu et al., section 5)."""
        own, shown = factors[visited], factors[visible]
        ridge = self.penalty * np.eye(self.rank, dtype=np.float32)
        system = shown.T @ shown + self.confidence * own.T @ own + ridge
        return Links((1 + self.confidence) * factors @ np.linalg.inv(system), factors.T)

    @contextmanager
    def _solver(self, seed: int) -> Iterator[Any]:
        from implicit.cpu.als import AlternatingLeastSquares

        # The import may load SciPy's BLAS, which a limit that the caller set earlier has missed.
        with threadpool_limits(1, "blas"):
            solver = AlternatingLeastSquares(
                factors=self.rank,
                regularization=self.penalty,
                alpha=1 + self.confidence,
                iterations=self.sweeps,
                num_threads=1,
                random_state=seed,
            )
            solver.cg_steps = SWEEP_STEPS
            yield solver


def _for_implicit(matrix: Sparse) -> csr_matrix:
    """Its kernels take 32-bit indices. SciPy narrows them when it builds a matrix from parts."""
    return csr_matrix((matrix.data, matrix.indices, matrix.indptr), matrix.shape, np.float32)
