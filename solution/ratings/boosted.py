"""LightGBM over the features, correcting the bias model."""

from dataclasses import dataclass
from typing import ClassVar
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from features.arrays import Columns, Floats
from features.builders.assemble import pair_features
from features.data import RatingData
from solution.evidence import concatenate
from solution.predictor import Context, Predict
from solution.trees import Trees
from validation.splits import k_fold

# K folds, because leave-one-out means would give each row's own stars away to the trees.
INNER_FOLDS = 4
BASE = "base"

_tables: WeakKeyDictionary[RatingData, tuple[Context, Columns, Floats]] = WeakKeyDictionary()


@dataclass(frozen=True)
class BoostedStars(Trees):
    most_rows: ClassVar[int] = 300_000

    def fit(self, data: RatingData, context: Context) -> Predict:
        features, stars = out_of_fold_features(data, context)
        correct = self.grow("l2", features, stars - features[BASE], context.seed)

        def predict(pairs: pl.DataFrame) -> Floats:
            columns = describe(data, context, pairs)
            return columns[BASE] + correct(columns, len(pairs))

        return predict


def out_of_fold_features(data: RatingData, context: Context) -> tuple[Columns, Floats]:
    """Features of the known rows, and their stars. Kept, so that tuning trials share them."""
    if data not in _tables or _tables[data][0] != context:
        folds = k_fold(len(data.known), INNER_FOLDS, context.seed)
        parts = [describe(data.hold_out(rows), context, data.questions(rows)) for rows in folds]
        _tables[data] = context, concatenate(parts), data.target[np.concatenate(folds)]
    return _tables[data][1:]


def describe(data: RatingData, context: Context, pairs: pl.DataFrame) -> Columns:
    columns = pair_features(context.builders, data, pairs)
    return {BASE: data.biases.predict(pairs), **columns}
