"""Ridge regression from the visible columns to the erased ones (Steck 2019, EASE)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, TypeAlias

import numpy as np
import scipy.sparse as sp

from features.arrays import Floats, Integers
from features.matrices import Sparse, scale_rows, unit_rows
from features.svd import directions, truncated_svd
from features.visit_data import VisitData
from solution.predictor import Context, Predict
from solution.settings import Range

# The solve is cubic in the columns, and rare items say little.
MOST_COLUMNS = 2500
KERNEL_RANK = 64
# With more of a row filled, dense products are the quicker.
DENSE_SHARE = 0.06

Design: TypeAlias = Floats | Sparse


@dataclass(frozen=True)
class Ease:
    """`strength` multiplies the penalty that generalised cross-validation picks.

    The three dampings are exponents: of a user's visits on their weight in the fit, of the same on
    their row, and of an item's visitors on its column. With `landmarks`, the similarities to so
    many known users join the columns, which makes it kernel ridge regression.
    """

    strength: Annotated[float, Range(0.03, 30.0, log=True)] = 1.0
    user_damping: Annotated[float, Range(0.0, 1.5)] = 0.0
    row_damping: Annotated[float, Range(0.0, 0.5)] = 0.0
    popularity_damping: Annotated[float, Range(-0.25, 1.0)] = 0.0
    landmarks: Annotated[int, Range(0, 4000, searched=False)] = 0

    def fit(self, data: VisitData, context: Context) -> Predict:
        return self.solve(data, context.seed).predict

    def solve(self, data: VisitData, seed: int) -> "Ridge":
        columns = popular_columns(data.visible, MOST_COLUMNS)
        visitors = data.visible.sum(axis=0)[columns] + 1
        column_scale = sp.diags_array((visitors / visitors.mean()) ** -self.popularity_damping)
        similarities = _kernel(data.visible, self.landmarks, seed) if self.landmarks else None
        is_dense = (data.visible.sum(axis=1) ** 2).mean() > (DENSE_SHARE * len(columns)) ** 2

        def inputs(visits: Sparse) -> Design:
            counts = visits.sum(axis=1)
            rows = scale_rows(visits[:, columns] @ column_scale, (counts + 1) ** -self.row_damping)
            rows = sp.hstack([rows, np.ones((len(counts), 1))], "csr", np.float32)
            if not similarities:
                return rows.toarray() if is_dense else rows
            further = similarities(visits) * np.sqrt(counts)[:, None]
            return np.hstack([rows.toarray(), further], dtype=np.float32)

        weights = (data.visible.sum(axis=1) + 3) ** -self.user_damping
        return Ridge(inputs, data, weights, self.strength)


class Ridge:
    """Weighted ridge regression, kept in the eigenbasis so that any penalty costs little."""

    def __init__(
        self, inputs: Callable[[Sparse], Design], data: VisitData, weights: Floats, strength: float
    ) -> None:
        self.inputs, self.data = inputs, data
        self.roots = np.sqrt(weights)[:, None]
        self.design = sp.diags_array(self.roots[:, 0]) @ inputs(data.visible)
        targets = data.target * self.roots
        gram = self.design.T @ self.design
        spectrum, self.basis = np.linalg.eigh(gram.toarray() if sp.issparse(gram) else gram)
        self.spectrum = spectrum.clip(min=0)
        self.moments = self.basis.T @ (self.design.T @ targets)
        self.penalty = strength * self._cross_validated_penalty(targets)

    def predict(self, visits: Sparse, stiffness: float = 1.0) -> Floats:
        return self.inputs(visits) @ self._coefficients(stiffness)

    def leave_one_out(self, stiffnesses: tuple[float, ...]) -> list[Floats]:
        """Each known user's scores from a fit without them, in closed form."""
        squares = (self.design @ self.basis) ** 2
        scores = []
        for stiffness in stiffnesses:
            leverage = (squares @ self._inverse(stiffness)).clip(max=0.999)
            fitted = self.design @ self._coefficients(stiffness) / self.roots
            scores.append((fitted - leverage * self.data.target) / (1 - leverage))
        return scores

    def _inverse(self, stiffness: float) -> Floats:
        return 1 / (self.spectrum[:, None] + self.penalty * stiffness)

    def _coefficients(self, stiffness: float) -> Floats:
        return self.basis @ (self.moments * self._inverse(stiffness))

    def _cross_validated_penalty(self, targets: Floats) -> float:
        """Golub, Heath and Wahba (1979)."""
        penalties = self.spectrum.mean() * np.geomspace(0.02, 20, 31)[:, None]
        inverse = 1 / (self.spectrum + penalties)
        explained = (inverse + penalties * inverse**2) @ (self.moments**2).sum(axis=1)
        freedom = len(targets) - inverse @ self.spectrum
        errors = ((targets**2).sum(dtype=float) - explained) / freedom**2
        return float(penalties[errors.argmin(), 0])


def popular_columns(visits: Sparse, most: int) -> Integers:
    return np.sort(np.argsort(-visits.sum(axis=0), kind="stable")[:most])


def _kernel(known: Sparse, landmarks: int, seed: int) -> Callable[[Sparse], Floats]:
    """Nystroem features of a Gaussian kernel on users' directions of taste."""
    axes = truncated_svd(unit_rows(known), KERNEL_RANK, seed)[2]

    def direction(visits: Sparse) -> Floats:
        return directions(visits @ axes.T)

    chosen = known[np.random.default_rng(seed).permutation(known.shape[0])[:landmarks]]
    anchors = direction(chosen)

    def similarity(visits: Sparse) -> Floats:
        return np.asarray(np.exp(2 * (direction(visits) @ anchors.T - 1)))

    spectrum, basis = np.linalg.eigh(similarity(chosen))
    whitening = basis / np.sqrt(np.maximum(spectrum, 1e-3))
    return lambda visits: similarity(visits) @ whitening
