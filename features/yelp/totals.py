"""What a profile's average and count say about the ratings that are not known."""

from collections.abc import Container

import polars as pl

from features.arrays import Floats, sums
from features.builders.common import both_sides
from features.columns import PAIR
from features.dataset import Dataset, per_dataset
from features.yelp.fields import AVERAGE_STARS, REVIEW_COUNT, TOTALS
from features.yelp.sides import YelpSides


def totals(data: Dataset, pairs: pl.DataFrame) -> pl.DataFrame:
    if not uses_totals(data, [TOTALS]):
        return pairs.clear()
    return both_sides(pairs, lambda side: _unseen(data, side))


def stated_totals(data: Dataset, pairs: pl.DataFrame) -> pl.DataFrame:
    """As the files give them. `totals` subtracts the known stars, which gives a known row away."""
    return both_sides(
        pairs, lambda side: data.profiles(side).select(side, AVERAGE_STARS, REVIEW_COUNT)
    )


def uses_totals(data: Dataset, groups: Container[str]) -> bool:
    return TOTALS in groups and any(has_totals(data, side) for side in PAIR)


def has_totals(data: Dataset, side: str) -> bool:
    """Only a Yelp folder has them, whatever another's columns or a plug-in's groups are called."""
    table, names = data.sides.table(side), (AVERAGE_STARS, REVIEW_COUNT)
    return isinstance(data.sides, YelpSides) and any(table[name].count() for name in names)


@per_dataset
def hidden_ratings(data: Dataset, side: str) -> tuple[Floats, Floats]:
    """For each code, the count and the sum of the ratings that its profile has beyond the known."""
    count, average = (data.sides.table(side)[n].to_numpy() for n in (REVIEW_COUNT, AVERAGE_STARS))
    known_sum = sums(data.known[side].to_numpy(), data.target, len(count))
    return count - data.counts(side, data.known), average * count - known_sum


@per_dataset
def _unseen(data: Dataset, side: str) -> pl.DataFrame:
    count, total = (
        pl.lit(pl.Series(each, nan_to_null=True)) for each in hidden_ratings(data, side)
    )
    return data.profiles(side).select(
        side,
        AVERAGE_STARS,
        REVIEW_COUNT,
        unseen_mean=pl.when(count > 0).then(total / count),
        elsewhere=count - pl.Series(data.counts(side, data.unlabelled)),
    )
