"""Predictors that ignore who is asking. They show how much the others gain."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from features.arrays import sums
from features.columns import ITEM
from features.dataset import Dataset
from solution.predictor import Context, Predict
from solution.settings import Range


@dataclass(frozen=True)
class GlobalMean:
    def fit(self, data: Dataset, context: Context) -> Predict:
        mean = data.target.mean()
        return lambda pairs: np.full(len(pairs), mean)


@dataclass(frozen=True)
class MostPopular:
    """The item's mean, as if `shrinkage` more users had given it the global mean."""

    shrinkage: Annotated[float, Range(0.5, 100.0, log=True)] = 3.0

    def fit(self, data: Dataset, context: Context) -> Predict:
        items, size = data.known[ITEM].to_numpy(), data.shape[1]
        totals = sums(items, data.target, size) + self.shrinkage * data.target.mean()
        means = totals / (np.bincount(items, minlength=size) + self.shrinkage)
        return lambda pairs: means[pairs[ITEM].to_numpy()]
