"""Stars as bands of a hidden, normally distributed liking (Albert and Chib 1993).

`sharpness` is one over the standard deviation of the liking. Tables of chances have one row for
each number of stars.
"""

import numpy as np
from scipy.special import ndtr, ndtri

from features.arrays import Floats

STAR_LEVELS = np.arange(1, 6, dtype=np.float32)
CUT_SAMPLE = 20_000
TINY = 1e-6


class Ordinal:
    """The four cuts between the bands, and the band of each known rating."""

    def __init__(self, stars: Floats, rng: np.random.Generator) -> None:
        self.rng = rng
        # Half stars are rounded up or down at random, which keeps their mean.
        self.bands = np.floor(stars + rng.random(len(stars))).clip(1, 5).astype(np.intp) - 1
        self.sample = rng.permutation(len(stars))[:CUT_SAMPLE]
        counts = np.bincount(self.bands[self.sample], minlength=5) + 0.1
        self.shares_below = np.cumsum(counts)[:4] / counts.sum()
        self.cuts = (ndtri(self.shares_below) * 1.2).astype(np.float32)

    def adjust_cuts(self, means: Floats, sharpness: Floats) -> None:
        """A Newton step towards cuts at which the bands are as common as they really are."""
        sharpness = sharpness[self.sample]
        scores = (self.cuts[:, None] - means[self.sample]) * sharpness
        excess = ndtr(scores).mean(axis=1) - self.shares_below
        step = excess / ((_density(scores) * sharpness).mean(axis=1) + TINY)
        self.cuts = np.sort(self.cuts - step.clip(-0.3, 0.3)).astype(np.float32)

    def draw_residuals(self, means: Floats, sharpness: Floats) -> Floats:
        """How far each known rating's liking lies from its mean, given its band."""
        edges = np.concatenate([[-np.inf], self.cuts, [np.inf]], dtype=np.float32)
        low, high = (ndtr((ends[self.bands] - means) * sharpness) for ends in (edges, edges[1:]))
        quantiles = low + (high - low) * self.rng.random(len(means), np.float32)
        return np.asarray(ndtri(quantiles.clip(TINY, 1 - TINY)) / sharpness)

    def chances(self, means: Floats, sharpness: Floats) -> Floats:
        below = ndtr((self.cuts[:, None] - means) * sharpness)
        return np.diff(below, axis=0, prepend=np.float32(0), append=np.float32(1)) + TINY

    def slope(self, means: Floats, sharpness: Floats) -> Floats:
        """How fast the expected stars rise with the mean liking."""
        return np.asarray(_density((self.cuts[:, None] - means) * sharpness).sum(0) * sharpness)


def _density(scores: Floats) -> Floats:
    return np.asarray(np.exp(-(scores**2) / 2) * (2 * np.pi) ** -0.5)
