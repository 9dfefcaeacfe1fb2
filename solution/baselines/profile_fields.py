"""Features that no known rating goes into, so that a model may learn them without folds."""

from collections.abc import Iterable
from dataclasses import replace

import polars as pl

from features.arrays import Columns
from features.builders.assemble import pair_features
from features.builders.side_columns import SideColumns
from features.dataset import Dataset
from features.yelp.fields import TOTALS
from features.yelp.totals import stated_totals, totals
from solution.predictor import Context


def profile_fields(
    data: Dataset, context: Context, groups: Iterable[str], pairs: pl.DataFrame
) -> Columns:
    """Those of the feature `groups` that are switched on, as the files give them."""
    builders = {group: context.builders[group] for group in groups if group in context.builders}
    for group, builder in builders.items():
        if isinstance(builder, SideColumns):
            builders[group] = replace(builder, rated=False)
    if builders.get(TOTALS) is totals:
        builders[TOTALS] = stated_totals
    return pair_features(builders, data, pairs)
