"""LightGBM over the features, correcting the bias model."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import polars as pl

from features.arrays import Floats
from features.dataset import Dataset
from solution.predictor import Context, Parameters, Predict, Restorable
from solution.ratings.tabular import BASE, describe, out_of_fold_features
from solution.trees import Grown, Trees


@dataclass(frozen=True)
class BoostedRatings(Trees):
    def fit(self, data: Dataset, context: Context) -> Predict:
        features, ratings = out_of_fold_features(data, context)
        trees = self.grow("l2", features, ratings - features[BASE], context.seed)
        return Restorable(partial(_predict, trees, data, context), Parameters(trees.stored))

    def restore(self, learnt: dict[str, Any], data: Dataset, context: Context) -> Predict:
        return partial(_predict, Grown.restored(learnt), data, context)


def _predict(trees: Grown, data: Dataset, context: Context, pairs: pl.DataFrame) -> Floats:
    columns = describe(data, context, pairs)
    return columns[BASE] + trees(columns, len(pairs))
