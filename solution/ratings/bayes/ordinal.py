"""Ratings as bands of a normally distributed latent score (Albert and Chib 1993).

`sharpness` is one over the standard deviation of that score. Tables of probabilities have one row
for each level of the scale.
"""

import numpy as np
import scipy

from features.arrays import Floats
from features.scale import Scale

CUT_SAMPLE = 20_000
TINY = 1e-6


def level_probabilities(cuts: Floats, means: Floats, sharpness: Floats) -> Floats:
    below = scipy.special.ndtr((cuts[:, None] - means) * sharpness)
    return np.diff(below, axis=0, prepend=np.float32(0), append=np.float32(1)) + TINY


class Ordinal:
    """The cuts between the bands, and the band of each known rating."""

    def __init__(self, ratings: Floats, scale: Scale, rng: np.random.Generator) -> None:
        self.rng, self.levels = rng, scale.values
        self.bands = scale.dither(ratings, rng)
        self.sample = rng.permutation(len(ratings))[:CUT_SAMPLE]
        counts = np.bincount(self.bands[self.sample], minlength=len(self.levels)) + 0.1
        self.shares_below = np.cumsum(counts)[:-1] / counts.sum()
        self.cuts = (scipy.special.ndtri(self.shares_below) * 1.2).astype(np.float32)

    def adjust_cuts(self, means: Floats, sharpness: Floats) -> None:
        """A Newton step towards cuts at which the bands are as common as they really are."""
        sharpness = sharpness[self.sample]
        scores = (self.cuts[:, None] - means[self.sample]) * sharpness
        excess = scipy.special.ndtr(scores).mean(axis=1) - self.shares_below
        step = excess / ((_density(scores) * sharpness).mean(axis=1) + TINY)
        self.cuts = np.sort(self.cuts - step.clip(-0.3, 0.3)).astype(np.float32)

    def draw_residuals(self, means: Floats, sharpness: Floats) -> Floats:
        """How far each known rating's latent score lies from its mean, given its band."""
        edges = np.concatenate([[-np.inf], self.cuts, [np.inf]], dtype=np.float32)
        low, high = (
            scipy.special.ndtr((ends[self.bands] - means) * sharpness)
            for ends in (edges, edges[1:])
        )
        quantiles = low + (high - low) * self.rng.random(len(means), np.float32)
        return np.asarray(scipy.special.ndtri(quantiles.clip(TINY, 1 - TINY)) / sharpness)

    def probabilities(self, means: Floats, sharpness: Floats) -> Floats:
        return level_probabilities(self.cuts, means, sharpness)

    def slope(self, means: Floats, sharpness: Floats) -> Floats:
        """How fast the expected rating rises with the mean latent score."""
        densities = _density((self.cuts[:, None] - means) * sharpness)
        return np.asarray(np.diff(self.levels) @ densities * sharpness)


def _density(scores: Floats) -> Floats:
    return np.asarray(np.exp(-(scores**2) / 2) * (2 * np.pi) ** -0.5)
