"""Models in which each of a user's items adds its own part to the score of a candidate."""

from dataclasses import dataclass

import scipy.sparse as sp

from features.arrays import Floats, Integers
from features.matrices import Sparse


@dataclass(frozen=True)
class Links:
    """What a visit to each item adds to each candidate, as the product `inward @ outward`.

    The two factors stay apart, since one user needs only a few rows of their product.
    """

    inward: Sparse | Floats
    outward: Sparse | Floats

    def table(self) -> Floats:
        return _dense(self.inward @ self.outward)

    def scores(self, visits: Sparse) -> Floats:
        return _dense(visits @ self.inward @ self.outward)

    def parts(self, items: Integers, candidates: Integers) -> Floats:
        return _dense(self.inward[items] @ self.outward[:, candidates])


def _dense(matrix: Sparse | Floats) -> Floats:
    return matrix.toarray() if sp.issparse(matrix) else matrix  # type: ignore[union-attr]
