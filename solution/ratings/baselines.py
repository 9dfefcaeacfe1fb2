"""Predictors that ignore who is asking. They show how much the others gain."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from features.arrays import sums
from features.columns import BUSINESS
from features.data import RatingData
from solution.predictor import Context, Predict
from solution.settings import Range


@dataclass(frozen=True)
class GlobalMean:
    def fit(self, data: RatingData, context: Context) -> Predict:
        mean = data.target.mean()
        return lambda pairs: np.full(len(pairs), mean)


@dataclass(frozen=True)
class MostPopular:
    """The business's mean, as if `shrinkage` more users had given it the global mean."""

    shrinkage: Annotated[float, Range(0.5, 100.0, log=True)] = 3.0

    def fit(self, data: RatingData, context: Context) -> Predict:
        businesses, size = data.known[BUSINESS].to_numpy(), data.shape[1]
        totals = sums(businesses, data.target, size) + self.shrinkage * data.target.mean()
        means = totals / (np.bincount(businesses, minlength=size) + self.shrinkage)
        return lambda pairs: means[pairs[BUSINESS].to_numpy()]
