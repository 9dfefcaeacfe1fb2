"""The USC write-up's hybrid: item neighbours and XGBoost on the side tables, joined by XGBoost.

After navneetraju/yelp-recommendation-system. The meta-learner sees only training rows that both of
its inputs were fitted without. The neighbours, which gain most from more rows, are then refitted.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import polars as pl

from features.arrays import Columns, Floats
from features.builders.assemble import feature_matrix
from features.builders.groups import COLUMN_GROUPS
from features.dataset import Dataset
from solution.baselines.profile_fields import profile_fields
from solution.predictor import Context, Predict, UsesFeatures
from solution.ratings.neighbours.model import USC_NEIGHBOURS
from solution.settings import Range
from validation.sampling import random_rows

GROUPS = ("profile", "totals", "tips", "photos", "checkins", *COLUMN_GROUPS.values())
META_SHARE = 0.2
META_DEPTH = 3


@dataclass(frozen=True)
class UscHybrid(UsesFeatures):
    rounds: Annotated[int, Range(10, 1000, log=True)] = 40
    learning_rate: Annotated[float, Range(0.01, 0.5, log=True)] = 0.15
    depth: Annotated[int, Range(2, 10)] = 5

    def fit(self, data: Dataset, context: Context) -> Predict:
        held = random_rows(len(data.known), META_SHARE, context.seed)
        rest = data.hold_out(held)

        def fields(pairs: pl.DataFrame) -> Columns:
            return profile_fields(data, context, GROUPS, pairs)

        learnt = fields(rest.queries(np.arange(len(rest.known))))
        trees = self._boost(learnt, rest.target, self.depth, context.seed)

        def opinions(known: Dataset, pairs: pl.DataFrame) -> Columns:
            return {
                "neighbours": np.asarray(USC_NEIGHBOURS.fit(known, context)(pairs)),
                "trees": trees(fields(pairs), len(pairs)),
            }

        out_of_fold = opinions(rest, data.queries(held))
        join = self._boost(out_of_fold, data.target[held], META_DEPTH, context.seed)
        return lambda pairs: join(opinions(data, pairs), len(pairs))

    def _boost(
        self, features: Columns, ratings: Floats, depth: int, seed: int
    ) -> Callable[[Columns, int], Floats]:
        """Train, and return the function from so many rows of features to ratings."""
        import xgboost

        # Without side tables there is one column, missing throughout, and the trees give the mean.
        names = list(features) or ["nothing"]
        parameters = {
            "max_depth": depth,
            "eta": self.learning_rate,
            "min_child_weight": 50,
            "max_bin": 64,
            "seed": seed,
            "nthread": 1,  # Fits run side by side.
        }
        matrix = feature_matrix(features, names, len(ratings))
        table = xgboost.QuantileDMatrix(matrix, ratings, max_bin=64, nthread=1)
        booster = xgboost.train(parameters, table, self.rounds)
        return lambda columns, rows: booster.inplace_predict(feature_matrix(columns, names, rows))
