"""The ridge regressions of one half of an iteration."""

import numpy as np

from features.arrays import Floats
from features.compiled import compiled
from solution.ratings.cells import Cells


@compiled()
def solve_side(cells: Cells, partners: Floats, penalties: Floats) -> Floats:
    """Each owner's best bias and factors, given its partners'. Zeros if it has no rating."""
    width = len(penalties)
    solved = np.zeros((len(cells.starts) - 1, width))
    gram, inputs = np.empty((width, width)), np.ones(width)
    for owner in range(len(solved)):
        moments = solved[owner]
        gram[:] = 0
        for cell in range(cells.starts[owner], cells.starts[owner + 1]):
            partner = cells.partners[cell]
            target = cells.values[cell] - partners[partner, 0]
            for i in range(1, width):
                inputs[i] = partners[partner, i]
            for i in range(width):
                moments[i] += inputs[i] * target
                for j in range(i + 1):
                    gram[i, j] += inputs[i] * inputs[j]
        for i in range(width):
            gram[i, i] += penalties[i]
        _solve_in_place(gram, moments)
    return solved


@compiled()
def _solve_in_place(lower: Floats, vector: Floats) -> None:
    """Cholesky's method on a lower triangle. A call to LAPACK costs more than so small a system."""
    for i in range(len(vector)):
        for j in range(i + 1):
            rest = lower[i, j]
            for k in range(j):
                rest -= lower[i, k] * lower[j, k]
            lower[i, j] = np.sqrt(rest) if i == j else rest / lower[j, j]
        for k in range(i):
            vector[i] -= lower[i, k] * vector[k]
        vector[i] /= lower[i, i]
    for i in range(len(vector) - 1, -1, -1):
        vector[i] /= lower[i, i]
        for k in range(i):
            vector[k] -= lower[i, k] * vector[i]
