"""LightGBM over the features, correcting a short chain of the Bayesian model.

Folds that see only their past leave the stacker few rows. These trees learn from all of them.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import polars as pl

from features.arrays import Columns, Floats
from features.dataset import Dataset
from solution.predictor import SCORE, Context, Parameters, Predict, Restorable
from solution.ratings.bayes.model import Bayes
from solution.ratings.tabular import BASE, describe, inner_folds, out_of_fold_features
from solution.stacking import concatenate
from solution.trees import Grown, Trees

SHORT_CHAIN = Bayes(rank=4, sweeps=40)


@dataclass(frozen=True)
class BoostedBayes(Trees):
    def fit(self, data: Dataset, context: Context) -> Predict:
        features, ratings = out_of_fold_features(data, context)
        drawn = concatenate(
            [
                SHORT_CHAIN.fit(data.hold_out(rows), context)(data.queries(rows))
                for rows in inner_folds(data, context)
            ]
        )
        trees = self.grow("l2", _inputs(features, drawn), ratings - drawn[SCORE], context.seed)
        bayes = SHORT_CHAIN.fit(data, context)
        learnt = Parameters({**trees.stored, "bayes": bayes})
        return Restorable(partial(_predict, trees, bayes, data, context), learnt)

    def restore(self, learnt: dict[str, Any], data: Dataset, context: Context) -> Predict:
        return partial(_predict, Grown.restored(learnt), learnt["bayes"], data, context)


def _predict(
    trees: Grown, bayes: Predict, data: Dataset, context: Context, pairs: pl.DataFrame
) -> Floats:
    drawn = bayes(pairs)
    return drawn[SCORE] + trees(_inputs(describe(data, context, pairs), drawn), len(pairs))


def _inputs(features: Columns, drawn: Columns) -> Columns:
    own = {**drawn, "lead": drawn[SCORE] - features[BASE]}
    return features | {f"bayes.{name}": values for name, values in own.items()}
