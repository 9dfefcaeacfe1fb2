"""Features that no known rating goes into, so that a model may learn them without folds."""

from collections.abc import Iterable

import polars as pl

from features.arrays import Columns
from features.builders.assemble import pair_features
from features.builders.common import both_sides
from features.columns import AVERAGE_STARS, REVIEW_COUNT
from features.data import RatingData
from solution.predictor import Context


def profile_fields(
    data: RatingData, context: Context, groups: Iterable[str], pairs: pl.DataFrame
) -> Columns:
    """Those of the feature `groups` that are switched on, with `totals` as the files give them."""
    builders = {**context.builders, "totals": _stated_totals}
    wanted = {group: builders[group] for group in groups if group in context.builders}
    return pair_features(wanted, data, pairs)


def _stated_totals(data: RatingData, pairs: pl.DataFrame) -> pl.DataFrame:
    """The usual builder subtracts the known stars, which would give a training row's away."""
    return both_sides(
        pairs, lambda side: data.profiles(side).select(side, AVERAGE_STARS, REVIEW_COUNT)
    )
