"""Ways to group the pairs, such that each group may share an effect on its ratings."""

from collections.abc import Container

import polars as pl

from features.arrays import Integers
from features.columns import BUSINESS, DAY, USER
from features.data import RatingData


def occasions(data: RatingData, groups: Container[str]) -> list[Integers]:
    """For each grouping, the number of the group of each row of `data.pairs`."""
    day, user, business = (pl.col(name).cast(pl.Int64) for name in (DAY, USER, BUSINESS))
    pairs = data.pairs
    keys = []
    if "time" in groups and data.dated:
        keys += [_together(user, day // days) for days in (1, 20, 200)]
        keys += [_together(business, day // days) for days in (60, 365)]
        keys += [
            day // 90,
            _magnitude(day.diff().over(USER, order_by=[DAY, BUSINESS])).fill_null(-1),
            _magnitude(day.rank("min").over(USER)),
            _magnitude(pl.len().over(USER, DAY) ** 2),
            _magnitude(day.max().over(USER) - day),
            _magnitude(day - day.min().over(BUSINESS)),
            _magnitude(day.max().over(BUSINESS) - day),
        ]
    if "chain" in groups:
        # A business without a name is a chain of one, which still ties repeat visits together.
        name = pl.col("name").str.to_lowercase().rank("dense").cast(pl.Int64)
        chains = data.profiles(BUSINESS).select(name.fill_null(-1 - business)).to_series()
        pairs = pairs.with_columns(chain=chains.gather(pairs[BUSINESS]))
        keys.append(_together(user, pl.col("chain")))
    return [pairs.select(key.rank("dense") - 1).to_series().to_numpy() for key in keys]


def _together(code: pl.Expr, number: pl.Expr) -> pl.Expr:
    return code * 2**32 + number


def _magnitude(count: pl.Expr) -> pl.Expr:
    """Bins that each span about a doubling."""
    return (count.log1p() * 1.5).floor()
