"""A weighted mean of the predicted ratings."""

from dataclasses import dataclass

import numpy as np

from features.arrays import Columns, Floats
from solution.predictor import SCORE
from solution.ratings.decisions import best_guess, needs_probabilities, offered_probabilities
from solution.stacking import EXPECTED, MetaFeatures, Stack
from solution.weighting import blend_weights, blended
from validation.metrics import Metric


@dataclass(frozen=True)
class RatingBlend:
    """For MAE and coverage it decides from the levels' probabilities, if a predictor has them."""

    def fit(self, meta: MetaFeatures, truth: Floats, metric: Metric, seed: int) -> Stack:
        return FittedBlend(weights=blend_weights(meta.scores, truth, meta.cases.weights))


@dataclass(frozen=True, eq=False)
class FittedBlend(Stack):
    def decide(self, meta: MetaFeatures, metric: Metric) -> Columns:
        scale = meta.scale
        if needs_probabilities(metric) and (offered := offered_probabilities(meta)) is not None:
            return best_guess(offered, metric, meta.cases, scale)
        mean = scale.clip(blended(meta.scores, self.weights).astype(float))
        if metric.best_guess == "median" and scale.discrete:
            return {SCORE: np.array(scale.levels)[scale.nearest(mean)], EXPECTED: mean}
        return {SCORE: mean, EXPECTED: mean}
