"""The normal distribution function and its inverse, from tables: ten times as quick as SciPy's."""

import numpy as np
import scipy

from features.arrays import Floats, Integers
from features.compiled import compiled

STEPS = 4096
REACH = 6.0
TINY = 1e-6

_GRID = np.arange(STEPS + 2) / STEPS
_BELOW = scipy.special.ndtr((2 * _GRID - 1) * REACH).astype(np.float32)
# By the fourth root of the lesser tail, along which the quantile is nearly straight.
_QUANTILES = scipy.special.ndtri((_GRID**4).clip(TINY, 1 - TINY)).astype(np.float32)


@compiled(fastmath=True, inline="always")
def _interpolate(table: Floats, share: np.float32) -> np.float32:
    place = min(max(share, np.float32(0)), np.float32(1)) * np.float32(STEPS)
    step = np.uint32(place)
    return table[step] + (place - np.float32(step)) * (table[step + np.uint32(1)] - table[step])


@compiled(fastmath=True, inline="always")
def _below(score: np.float32) -> np.float32:
    return _interpolate(_BELOW, score * np.float32(0.5 / REACH) + np.float32(0.5))


@compiled(fastmath=True, error_model="numpy")
def band_probabilities(cuts: Floats, means: Floats, sharpness: Floats) -> Floats:
    """Bands by rows. None is zero."""
    table = np.empty((len(cuts) + 1, len(means)), np.float32)
    for row in range(len(means)):
        lower = np.float32(0)
        for band in range(len(cuts)):
            upper = _below((cuts[band] - means[row]) * sharpness[row])
            table[band, row], lower = upper - lower + np.float32(TINY), upper
        table[len(cuts), row] = np.float32(1) - lower + np.float32(TINY)
    return table


@compiled(fastmath=True, error_model="numpy")
def within_reach(gaps: Floats, reach: Floats, spread: Floats) -> Floats:
    """The probability that each gap, plus its column's noise, is within its column's reach."""
    table = np.empty(gaps.shape, np.float32)
    for row in range(gaps.shape[0]):
        for n in range(gaps.shape[1]):
            gap, sharpness = abs(gaps[row, n]), np.float32(1) / spread[n]
            near, far = (reach[n] - gap) * sharpness, (-reach[n] - gap) * sharpness
            table[row, n] = max(_below(near) - _below(far), np.float32(0))
    return table


@compiled(fastmath=True, error_model="numpy")
def truncated(
    edges: Floats, bands: Integers, means: Floats, sharpness: Floats, uniform: Floats
) -> Floats:
    """A draw from within each row's band, less its mean."""
    drawn = np.empty(len(means), np.float32)
    for row in range(len(means)):
        low = _below((edges[bands[row]] - means[row]) * sharpness[row])
        high = _below((edges[bands[row] + np.uint8(1)] - means[row]) * sharpness[row])
        share = low + (high - low) * uniform[row]
        tail = max(min(share, np.float32(1) - share), np.float32(0))
        quantile = _interpolate(_QUANTILES, np.sqrt(np.sqrt(tail)))
        drawn[row] = np.copysign(quantile, share - np.float32(0.5)) / sharpness[row]
    return drawn
