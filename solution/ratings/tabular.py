"""Ratings as a table to learn from: each known row's features, made without its rating."""

import numpy as np
import polars as pl

from features.arrays import Columns, Floats, Integers
from features.builders.assemble import pair_features
from features.dataset import Dataset, per_dataset
from solution.predictor import Context, Learn, Predict
from solution.stacking import concatenate
from validation.sampling import k_fold

# K folds, because leave-one-out means would give each row's own rating away to the trees.
INNER_FOLDS = 4
BASE = "base"


def fit_table(learn: Learn, data: Dataset, context: Context) -> Predict:
    regress = learn(*out_of_fold_features(data, context))
    return lambda pairs: regress(describe(data, context, pairs), len(pairs))


def inner_folds(data: Dataset, context: Context) -> list[Integers]:
    return k_fold(len(data.known), INNER_FOLDS, context.seed)


@per_dataset
def out_of_fold_features(data: Dataset, context: Context) -> tuple[Columns, Floats]:
    """Features of the known rows, and their ratings. Kept, so that tuning trials share them."""
    folds = inner_folds(data, context)
    parts = [describe(data.hold_out(rows), context, data.queries(rows)) for rows in folds]
    return concatenate(parts), data.target[np.concatenate(folds)]


def describe(data: Dataset, context: Context, pairs: pl.DataFrame) -> Columns:
    columns = pair_features(context.builders, data, pairs)
    return {BASE: data.biases.predict(pairs), **columns}
