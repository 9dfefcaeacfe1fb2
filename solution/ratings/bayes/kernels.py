"""The sampler's inner loops. They release the GIL, so that folds run side by side."""

import numpy as np

from features.arrays import Floats, Integers
from features.compiled import compiled


@compiled(fastmath=True)
def collect(
    owners: Integers, partners: Floats, weights: Floats, residuals: Floats, size: int
) -> tuple[Floats, Floats]:
    """For each owner, the sums of w x x and of w x r over its rows."""
    precision, pull = np.zeros(size, np.float32), np.zeros(size, np.float32)
    for row in range(len(owners)):
        weighted = weights[row] * partners[row]
        precision[owners[row]] += weighted * partners[row]
        pull[owners[row]] += weighted * residuals[row]
    return precision, pull


@compiled(fastmath=True)
def subtract(owners: Integers, partners: Floats, changes: Floats, residuals: Floats) -> None:
    for row in range(len(owners)):
        residuals[row] -= partners[row] * changes[owners[row]]


@compiled(fastmath=True)
def gather(values: Floats, owners: Integers) -> Floats:
    """`values[owners]`, without NumPy's widening and checking of the indices."""
    gathered = np.empty(len(owners), np.float32)
    for row in range(len(owners)):
        gathered[row] = values[owners[row]]
    return gathered


@compiled(fastmath=True)
def redraw_coefficients(
    starts: Integers,
    owners: Integers,
    cells: Floats,
    coefficients: Floats,
    prior_precision: Floats,
    noise: Floats,
    reflection: float,
    weights: Floats,
    errors: Floats,
) -> None:
    """One Gibbs pass over the columns of a weighted sparse regression, keeping `errors` true."""
    for column in range(len(coefficients)):
        curvature, pull = np.float32(0), np.float32(0)
        for cell in range(starts[column], starts[column + 1]):
            weighted = weights[owners[cell]] * cells[cell]
            curvature += weighted * cells[cell]
            pull += weighted * errors[owners[cell]]
        old = coefficients[column]
        precision = curvature + prior_precision[column]
        mean = (pull + curvature * old) / precision
        spread = np.sqrt((1 - reflection**2) / precision)
        coefficients[column] = mean - reflection * (old - mean) + spread * noise[column]
        change = coefficients[column] - old
        for cell in range(starts[column], starts[column + 1]):
            errors[owners[cell]] -= change * cells[cell]
