"""A weighted mean of the predicted stars."""

from dataclasses import dataclass

from features.arrays import Columns, Floats
from solution.evidence import BELIEF, Evidence, Stack
from solution.predictor import SCORE
from solution.ratings.decisions import best_expected, needs_chances, offered_chances
from solution.weighting import blend_weights, blended
from validation.metrics import Metric


@dataclass(frozen=True)
class StarBlend:
    """For coverage it decides from the chances of each rating, if a predictor offers them."""

    def fit(self, evidence: Evidence, truth: Floats, metric: Metric, seed: int) -> Stack:
        weights = blend_weights(evidence.scores, truth, evidence.cases.weights)

        def decide(asked: Evidence) -> Columns:
            if needs_chances(metric) and (chances := offered_chances(asked)) is not None:
                return best_expected(chances, metric, asked.cases)
            mean = blended(asked.scores, weights).clip(1, 5)
            return {SCORE: mean, BELIEF: mean}

        return Stack(decide, weights)
