"""How a rating comes from a normally distributed latent score.

`sharpness` is one over the standard deviation of that score. Tables of probabilities have one row
for each level of the scale.
"""

from abc import ABC, abstractmethod

import numpy as np
import scipy

from features.arrays import Floats
from features.scale import Scale
from solution.ratings.bayes.normal import TINY, band_probabilities, truncated

CUT_SAMPLE = 20_000
FAR = 1e6
# The first standard deviation of the latent scores, for which the terms' first variances are set.
SPREAD = 1.2
RAREST = 1e-3


class Likelihood(ABC):
    """Each level is the band between two `cuts`. `precision` is that of the typical noise."""

    cuts: Floats
    precision = np.float32(1)

    def __init__(self, scale: Scale) -> None:
        self.levels = scale.values

    @abstractmethod
    def adjust(self, means: Floats, sharpness: Floats) -> None:
        """Suit the parameters to the known ratings' mean latent scores."""

    @abstractmethod
    def draw_residuals(self, means: Floats, sharpness: Floats) -> Floats:
        """How far each known rating's latent score lies from its mean."""

    def probabilities(self, means: Floats, sharpness: Floats) -> Floats:
        return band_probabilities(self.cuts, means, sharpness)

    def slope(self, means: Floats, sharpness: Floats) -> Floats:
        """How fast the expected rating rises with the mean latent score."""
        densities = _density((self.cuts[:, None] - means) * sharpness)
        return np.asarray(np.diff(self.levels) @ densities * sharpness)


def likelihood_for(ratings: Floats, scale: Scale, rng: np.random.Generator) -> Likelihood:
    return Ordinal(ratings, scale, rng) if scale.discrete else Gaussian(ratings, scale)


class Ordinal(Likelihood):
    """A rating tells only the band of its latent score (Albert and Chib 1993)."""

    def __init__(self, ratings: Floats, scale: Scale, rng: np.random.Generator) -> None:
        super().__init__(scale)
        self.rng, self.bands = rng, scale.nearest(ratings).astype(np.uint8)
        self.sample = rng.permutation(len(ratings))[:CUT_SAMPLE]
        counts = np.bincount(self.bands[self.sample], minlength=len(self.levels)) + 0.1
        self.shares_below = np.cumsum(counts)[:-1] / counts.sum()
        self.cuts = (scipy.special.ndtri(self.shares_below) * SPREAD).astype(np.float32)

    def adjust(self, means: Floats, sharpness: Floats) -> None:
        """A Newton step towards cuts at which the bands are as common as they really are."""
        means, sharpness = means[self.sample], sharpness[self.sample]
        excess = self.probabilities(means, sharpness).mean(axis=1).cumsum()[:-1] - self.shares_below
        densities = _density((self.cuts[:, None] - means) * sharpness) * sharpness
        step = excess / (densities.mean(axis=1) + TINY)
        self.cuts = np.sort(self.cuts - step.clip(-0.3, 0.3)).astype(np.float32)

    def draw_residuals(self, means: Floats, sharpness: Floats) -> Floats:
        edges = np.concatenate([[-FAR], self.cuts, [FAR]], dtype=np.float32)
        uniform = self.rng.random(len(means), np.float32)
        return truncated(edges, self.bands, means, sharpness, uniform)


class Gaussian(Likelihood):
    """A rating tells its latent score: halfway from its standard score to its normal score.

    The normal score undoes the crowding at a scale's ends, and any skew.
    """

    def __init__(self, ratings: Floats, scale: Scale) -> None:
        super().__init__(scale)
        ranked = np.sort(ratings)

        def latent(values: Floats) -> Floats:
            ranks = sum(np.searchsorted(ranked, values, way) for way in ("left", "right"))
            normal = scipy.special.ndtri(np.clip(ranks / 2 / len(ranked), RAREST, 1 - RAREST))
            standard = (values - ranked.mean()) / (ranked.std() or scale.unit)
            return ((standard + normal) / 2 * SPREAD).astype(np.float32)

        self.scores, self.cuts = latent(ratings), latent((self.levels[1:] + self.levels[:-1]) / 2)

    def adjust(self, means: Floats, sharpness: Floats) -> None:
        residuals, weights = self.scores - means, sharpness**2
        intercept = residuals @ weights / weights.sum()
        self.scores, self.cuts = self.scores - intercept, self.cuts - intercept
        # As if one more rating had missed by the whole spread, so that a perfect fit stays finite.
        squares = (residuals - intercept) ** 2 @ weights / self.precision + SPREAD**2
        self.precision = np.float32((len(means) + 1) / squares)

    def draw_residuals(self, means: Floats, sharpness: Floats) -> Floats:
        return self.scores - means


def _density(scores: Floats) -> Floats:
    return np.asarray(np.exp(-(scores**2) / 2) * (2 * np.pi) ** -0.5)
