"""Ways to group the pairs, such that each group may share an effect on its ratings."""

from collections.abc import Container

import polars as pl

from features.arrays import Integers
from features.columns import DAY, ITEM, TIME, USER
from features.dataset import Dataset
from features.matrices import cell_keys
from features.sides import CATEGORY, EFFECT
from features.timeline import ticks

PERIOD_DAYS = {USER: (1, 20, 200), ITEM: (60, 365)}
SITTING_SECONDS = (1, 20, 100, 500, 3000)


def periods(pairs: pl.DataFrame) -> list[pl.Series]:
    """Keys for a user or an item within a span of time, which any dated pair tells by itself."""
    spans = [(side, DAY, days) for side, lengths in PERIOD_DAYS.items() for days in lengths]
    spans += [(USER, TIME, seconds) for seconds in SITTING_SECONDS if TIME in pairs]
    return [cell_keys(pairs[side], ticks(pairs, unit) // length) for side, unit, length in spans]


def has_periods(data: Dataset, groups: Container[str]) -> bool:
    return "time" in groups and data.dated


def groupings(data: Dataset, groups: Container[str]) -> list[Integers]:
    """For each grouping, the rank of each pair's key. Any `periods` come first."""
    day, user, item = (pl.col(name).cast(pl.Int64) for name in (DAY, USER, ITEM))
    pairs = data.pairs
    keys: list[pl.Expr] = []
    if has_periods(data, groups):
        keys += [
            *map(pl.lit, periods(pairs)),
            day // 90,
            _magnitude(day.diff().over(USER, order_by=[DAY, ITEM])).fill_null(-1),
            _magnitude(day.rank("min").over(USER)),
            _magnitude(pl.len().over(USER, DAY) ** 2),
            _magnitude(day.max().over(USER) - day),
            _magnitude(day - day.min().over(ITEM)),
            _magnitude(day.max().over(ITEM) - day),
        ]
    for field in data.sides.select(ITEM, CATEGORY):
        if EFFECT in field.uses and field.group in groups:
            # An item without a label is a group of one, which still ties repeat visits together.
            labels = data.sides.column(field).rank("dense").cast(pl.Int64).gather(pairs[ITEM])
            keys.append(cell_keys(user, pl.lit(labels).fill_null(-1 - item)))
    return [pairs.select(key.rank("dense") - 1).to_series().to_numpy() for key in keys]


def _magnitude(count: pl.Expr) -> pl.Expr:
    """Bins that each span about a doubling."""
    return (count.log1p() * 1.5).floor()
