"""A user rates like those with a like profile, whatever the item.

Pazzani 1999, "A framework for collaborative, content-based and demographic filtering".
"""

from dataclasses import dataclass

import polars as pl

from features.arrays import Columns, Floats
from features.builders.groups import COLUMN_GROUPS
from features.columns import ITEM, RATING, USER
from features.dataset import Dataset
from features.yelp.fields import TOTALS
from solution.baselines.means import GlobalMean
from solution.baselines.profile_fields import profile_fields
from solution.predictor import Context, Predict
from solution.trees import Trees

# Past about this many ratings, a user's mean is known well enough that more add little weight.
ENOUGH_RATINGS = 10
GROUPS = ("profile", TOTALS, COLUMN_GROUPS[USER])
ITEM_TOTALS = f"{TOTALS}.{ITEM}_"


@dataclass(frozen=True)
class Demographic(Trees):
    """LightGBM from the fields of a user's profile to their mean rating."""

    def fit(self, data: Dataset, context: Context) -> Predict:
        def describe(pairs: pl.DataFrame) -> Columns:
            fields = profile_fields(data, context, GROUPS, pairs)
            return {name: fields[name] for name in fields if not name.startswith(ITEM_TOTALS)}

        users = data.known.group_by(USER, maintain_order=True).agg(
            pl.col(data.unlabelled.columns).exclude(USER).first(),
            pl.mean(RATING),
            weight=ENOUGH_RATINGS * pl.len() / (pl.len() + ENOUGH_RATINGS),
        )
        features = describe(users.select(data.unlabelled.columns))
        if not features:
            return GlobalMean().fit(data, context)
        ratings, weights = users[RATING].to_numpy(), users["weight"].to_numpy()
        trees = self.grow("l2", features, ratings, context.seed, weights)

        def predict(pairs: pl.DataFrame) -> Floats:
            return trees(describe(pairs), len(pairs))

        return predict
