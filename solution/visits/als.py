"""Implicit ALS, a factorisation that ranks (Hu, Koren and Volinsky 2008).

Every cell is fitted to 0 or 1, and a visit counts `1 + confidence` times. Conjugate gradients stand
in for the exact solves (Takács, Pilászy and Tikk 2011), for all rows at once.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from features.arrays import Flags, Floats, Integers
from features.data import VisitData
from features.matrices import Sparse
from solution.links import Links
from solution.predictor import Context, Predict
from solution.settings import Range
from solution.visits.course import whole_matrix

# A sweep starts from the last one's answer, so it needs fewer steps than a new user does.
SWEEP_STEPS = 2
NEW_USER_STEPS = 15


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
            start = np.zeros((visits.shape[0], self.rank), np.float32)
            return self._improve(start, visits, visible, NEW_USER_STEPS) @ erased.T

        return predict

    def factorise(self, matrix: Sparse, seed: int) -> Floats:
        """The businesses' factors."""
        by_user, by_business = (Sparse(part, dtype=np.float32) for part in (matrix, matrix.T))
        users = np.zeros((matrix.shape[0], self.rank), np.float32)
        shape = (matrix.shape[1], self.rank)
        businesses: Floats = np.random.default_rng(seed).standard_normal(shape, np.float32) * 0.1
        for _ in range(self.sweeps):
            users = self._improve(users, by_user, businesses, SWEEP_STEPS)
            businesses = self._improve(businesses, by_business, users, SWEEP_STEPS)
        return businesses

    def links(self, factors: Floats, visited: Integers, visible: Flags) -> Links:
        """One user's scores, split among their businesses (Hu et al., section 5)."""
        own = factors[visited]
        system = self._gram(factors[visible]) + self.confidence * own.T @ own
        return Links((1 + self.confidence) * factors @ np.linalg.inv(system), factors.T)

    def _gram(self, fixed: Floats) -> Floats:
        return fixed.T @ fixed + self.penalty * np.eye(self.rank, dtype=np.float32)

    def _improve(self, rows: Floats, visits: Sparse, fixed: Floats, steps: int) -> Floats:
        """Move each row towards its least-squares factors, given those of the other side."""
        gram, met = self._gram(fixed), fixed.take(visits.indices, axis=0)

        def system_times(vectors: Floats) -> Floats:
            fits = _dots(vectors.repeat(np.diff(visits.indptr), axis=0), met).ravel()
            extra = Sparse((self.confidence * fits, visits.indices, visits.indptr), visits.shape)
            return vectors @ gram + extra @ fixed

        direction = residual = (1 + self.confidence) * (visits @ fixed) - system_times(rows)
        size = _dots(residual, residual)
        for _ in range(steps):
            image = system_times(direction)
            step = size / (_dots(direction, image) + 1e-20)
            rows, residual = rows + step * direction, residual - step * image
            size, before = _dots(residual, residual), size
            direction = residual + size / (before + 1e-20) * direction
        return rows


def _dots(left: Floats, right: Floats) -> Floats:
    return np.einsum("ij,ij->i", left, right)[:, None]
