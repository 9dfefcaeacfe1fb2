"""Yelp's profile totals as evidence about hidden ratings, which are whole stars.

Average times count, less the known ratings, is the sum of a profile's hidden ratings: those of the
unlabelled pairs, and those given elsewhere, outside the competition. The sum is a noisy observation
that pulls on the owner's bias and, by belief propagation, on the probabilities of each pair.
"""

import numpy as np

from features.arrays import Floats, sums
from features.dataset import Dataset
from features.yelp.fields import AVERAGE_STARS, FIVE_STARS, REVIEW_COUNT, ROUNDING
from solution.ratings.bayes.likelihoods import Likelihood
from solution.ratings.bayes.normal import within_reach
from solution.ratings.bayes.terms import Pull

STAR_LEVELS = FIVE_STARS.values
RATING_VARIANCE = 1.5
ELSEWHERE_DRIFT = 0.02  # the variance of an owner's mean elsewhere, around what the model expects
PARTNER_VARIANCE = 0.4
# A total may be plain wrong. So it rules nothing out, and pulls on the bias like Student's t.
DOUBT = 1e-5
DEGREES_OF_FREEDOM = 30
NO_TOTAL = 1e20


class Totals:
    """The totals of one side."""

    def __init__(self, data: Dataset, side: str) -> None:
        profiles = data.profiles(side)
        average, stated = (profiles[name].to_numpy() for name in (AVERAGE_STARS, REVIEW_COUNT))
        self.usable = (average >= 1) & (average <= 5) & (stated > 0)
        average, stated = np.where(self.usable, average, 3), np.where(self.usable, stated, 0)
        self.size = len(profiles)
        self.everyone = data.pairs[side].to_numpy().astype(np.intp)
        known, self.owners = np.split(self.everyone, [len(data.known)])
        self.present = np.bincount(self.everyone, minlength=self.size)

        # A count below the rows present is out of date; its average still says something.
        count = np.maximum(stated, self.present)
        self.elsewhere = count - self.present
        # The average is rounded, halves upwards, so the sum is one of `self.width` whole numbers.
        least, too_much = (
            np.ceil((average + way * ROUNDING[side] / 2) * count - 1e-9) for way in (-1, 1)
        )
        least, most = least.clip(count, 5 * count), (too_much - 1).clip(count, 5 * count)
        self.width = np.maximum(most - least + 1, 1)
        self.hidden_sum = (least + most) / 2 - sums(known, data.target, self.size)
        self.log_count = np.log1p(count) - np.log1p(count).mean()
        self.variance = (
            (count - stated + self.elsewhere) * RATING_VARIANCE
            + self.elsewhere**2 * ELSEWHERE_DRIFT
            + np.where(self.usable, 0.04, NO_TOTAL)
        )
        # Maps what the model expects of an owner to their mean rating elsewhere.
        self.coefficients = np.array([0.0, 1.0, 0.0, 0.0])
        self.message: Floats = np.ones((5, len(self.owners)), np.float32)

    def weigh(
        self,
        probabilities: Floats,
        slopes: Floats,
        bias: Floats,
        partner_bias: Floats,
        precision: Floats,
        likelihood: Likelihood,
    ) -> Pull:
        """Renew `message`, and return what the totals say about the owners' biases.

        `probabilities` are the unlabelled pairs' without this side's totals, and `slopes` how their
        expected ratings move with the bias. `partner_bias` has an entry for every pair.
        """
        company = np.bincount(self.everyone, partner_bias, self.size) / (self.present + 3)
        latent, sharpness = bias + company / 2, (1 / precision + PARTNER_VARIANCE) ** -0.5
        usual = STAR_LEVELS @ likelihood.probabilities(latent, sharpness)
        traits = np.column_stack([np.ones(self.size), usual, self.log_count, company])
        traits *= self.elsewhere[:, None]

        probabilities = probabilities / probabilities.sum(axis=0)
        means = STAR_LEVELS @ probabilities
        variances = np.maximum(STAR_LEVELS**2 @ probabilities - means**2, 0)
        surprise = self.hidden_sum - self._sum(means) - traits @ self.coefficients
        variance = self.variance + self._sum(variances)

        # The probability that the sum lands within its bounds, given each rating of this pair.
        gaps = surprise.astype(np.float32)[self.owners] + means - STAR_LEVELS[:, None]
        reach = self.width.astype(np.float32)[self.owners] / 2
        spread = np.sqrt(np.maximum(variance.astype(np.float32)[self.owners] - variances, 0.04))
        self.message = within_reach(gaps, reach, spread) + DOUBT / np.minimum(spread, 10)

        variance += (self.width**2 - 1) / 12
        weight = (DEGREES_OF_FREEDOM + 1) / (DEGREES_OF_FREEDOM * variance + surprise**2)
        slope = self._sum(slopes) + (
            self.elsewhere * self.coefficients[1] * likelihood.slope(latent, sharpness)
        )
        curvature = traits.T @ (traits * weight[:, None]) + np.eye(4)
        self.coefficients += np.linalg.solve(curvature, traits.T @ (weight * surprise)) / 2
        return (weight * slope**2).astype(np.float32), (weight * slope * surprise).astype(
            np.float32
        )

    def _sum(self, values: Floats) -> Floats:
        return sums(self.owners, values, self.size)
