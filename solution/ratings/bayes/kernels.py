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
def scatter(values: Floats, places: Integers, into: Floats) -> None:
    for row in range(len(places)):
        into[places[row]] = values[row]


@compiled(fastmath=True)
def products(users: Integers, items: Integers, user_rows: Floats, item_rows: Floats) -> Floats:
    """Each pair's dot product."""
    dots = np.empty(len(users), np.float32)
    for row in range(len(users)):
        user, item, dot = users[row], items[row], np.float32(0)
        for f in range(user_rows.shape[1]):
            dot += user_rows[user, f] * item_rows[item, f]
        dots[row] = dot
    return dots


@compiled(fastmath=True, error_model="numpy")
def reflected(
    precision: np.float32, slope: np.float32, noise: np.float32, reflection: np.float32
) -> np.float32:
    """The step to a new draw from a Gaussian, whose log density has this slope at the old one.

    It lands on the far side of the mean (Adler 1981, over-relaxation). The distribution is the
    same, and averages over sweeps settle sooner.
    """
    one = np.float32(1)
    spread = np.sqrt((one - reflection * reflection) / precision)
    return (one + reflection) * slope / precision + spread * noise
