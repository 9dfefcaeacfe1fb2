"""The bias model: the mean, plus a shrunk offset for the user and for the business."""

from dataclasses import dataclass
from typing import Annotated

from features.biases import Biases
from features.data import RatingData
from solution.predictor import Context, Predict
from solution.ratings.damping import Damping, damped
from solution.settings import Range


@dataclass(frozen=True)
class Bias:
    user_shrinkage: Annotated[float, Range(0.5, 100.0, log=True)] = 8.0
    business_shrinkage: Annotated[float, Range(0.5, 100.0, log=True)] = 2.5
    damping: Damping = 0.0

    def fit(self, data: RatingData, context: Context) -> Predict:
        known = damped(data, self.damping).known
        return Biases.fit(known, data.sides, self.user_shrinkage, self.business_shrinkage).predict
