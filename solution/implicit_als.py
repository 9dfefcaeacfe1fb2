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

from features.arrays import Floats
from features.matrices import Sparse
from features.visit_data import VisitData
from solution.predictor import Context, Predict
from solution.settings import Range
from solution.visits.course import whole_matrix

# A sweep starts from the last one's answer, so few steps of conjugate gradients will do.
SWEEP_STEPS = 2
LEAST_PLACING_STEPS = 4


@dataclass(frozen=True)
class Factorisation:
    rank: Annotated[int, Range(4, 128, log=True)] = 32
    confidence: Annotated[float, Range(0.5, 50.0, log=True)] = 3.0
    penalty: Annotated[float, Range(1.0, 300.0, log=True)] = 30.0
    sweeps: Annotated[int, Range(1, 100, searched=False, effort=True)] = 10

    def factorise(self, matrix: Sparse, seed: int, start: Floats | None = None) -> Floats:
        """The items' factors, from random ones or from a `start`."""
        with self._solver(seed) as solver:
            if start is not None:
                solver.item_factors = start
                solver.user_factors = np.zeros((matrix.shape[0], self.rank), np.float32)
            solver.fit(_for_implicit(matrix), show_progress=False)
        return solver.item_factors

    def user_factors(self, matrix: Sparse, items: Floats) -> Floats:
        """Each row's place. The steps solve for it exactly at the usual rank, and nearly at any."""
        users = np.zeros((matrix.shape[0], self.rank), np.float32)
        with self._solver(0) as solver:
            solver.cg_steps = max(LEAST_PLACING_STEPS, Factorisation.rank**2 // self.rank)
            weighted = _for_implicit(matrix * (1 + self.confidence))
            solver.solver(weighted, users, items, self.penalty, num_threads=1)
        return users

    def parts(self, gram: Floats, own: Floats, candidates: Floats) -> Floats:
        """What each of a user's items adds to each candidate's score (Hu et al., section 5).

        Those two are rows of the factors, and `gram` is the product of all that place the user.
        """
        ridge = self.penalty * np.eye(self.rank, dtype=np.float32)
        system = gram + self.confidence * own.T @ own + ridge
        return (1 + self.confidence) * np.linalg.solve(system, own.T).T @ candidates.T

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


@dataclass(frozen=True)
class ImplicitAls(Factorisation):
    """As a predictor of visits."""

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


def _for_implicit(matrix: Sparse) -> csr_matrix:
    """Its kernels take 32-bit indices. SciPy narrows them when it builds a matrix from parts."""
    return csr_matrix((matrix.data, matrix.indices, matrix.indptr), matrix.shape, np.float32)
