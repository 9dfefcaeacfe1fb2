"""LightGBM over the features, correcting the bias model."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from features.arrays import Columns, Floats
from features.builders.assemble import pair_features
from features.dataset import Dataset, per_dataset
from solution.predictor import Context, Parameters, Predict, Restorable
from solution.stacking import concatenate
from solution.trees import Grown, Trees
from validation.sampling import k_fold

# K folds, because leave-one-out means would give each row's own rating away to the trees.
INNER_FOLDS = 4
BASE = "base"


@dataclass(frozen=True)
class BoostedRatings(Trees):
    def fit(self, data: Dataset, context: Context) -> Predict:
        features, ratings = out_of_fold_features(data, context)
        trees = self.grow("l2", features, ratings - features[BASE], context.seed)
        learnt = {"trees": trees.booster.model_to_string().encode(), "names": trees.names}
        return Restorable(partial(_predict, trees, data, context), Parameters(learnt))

    def restore(self, learnt: dict[str, Any], data: Dataset, context: Context) -> Predict:
        from lightgbm import Booster

        trees = Grown(Booster(model_str=learnt["trees"].decode()), learnt["names"])
        return partial(_predict, trees, data, context)


def _predict(trees: Grown, data: Dataset, context: Context, pairs: pl.DataFrame) -> Floats:
    columns = describe(data, context, pairs)
    return columns[BASE] + trees(columns, len(pairs))


@per_dataset
def out_of_fold_features(data: Dataset, context: Context) -> tuple[Columns, Floats]:
    """Features of the known rows, and their ratings. Kept, so that tuning trials share them."""
    folds = k_fold(len(data.known), INNER_FOLDS, context.seed)
    parts = [describe(data.hold_out(rows), context, data.queries(rows)) for rows in folds]
    return concatenate(parts), data.target[np.concatenate(folds)]


def describe(data: Dataset, context: Context, pairs: pl.DataFrame) -> Columns:
    columns = pair_features(context.builders, data, pairs)
    return {BASE: data.biases.predict(pairs), **columns}
