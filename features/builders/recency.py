"""Time: moods and drift, and the rhythm of a user's reviews."""

import numpy as np
import polars as pl
import scipy

from features.arrays import Floats
from features.builders.common import attach, both_sides
from features.columns import BUSINESS, DAY, PAIR, RESIDUAL, STARS, USER
from features.data import RatingData

MEMORY_DAYS = {USER: (1, 20, 200), BUSINESS: (60, 400)}


def time(data: RatingData, pairs: pl.DataFrame) -> pl.DataFrame:
    """Residuals near the pair's day and the gaps around it; without a day, each side's era."""
    if DAY not in data.known:
        return pairs.clear()
    if not data.dated:
        return both_sides(pairs, lambda side: _era(data, side))
    table = attach(pairs, _rhythm(data), *PAIR, DAY).with_columns(date=DAY)
    for side in PAIR:
        table = attach(table, _nearby(data, pairs, side), side, DAY)
    previous = data.known.select(USER, DAY, previous_stars=STARS).sort(DAY, maintain_order=True)
    return table.sort(DAY).join_asof(previous, on=DAY, by=USER, check_sortedness=False)


def _era(data: RatingData, side: str) -> pl.DataFrame:
    day = pl.col(DAY)
    return data.known.group_by(side).agg(first=day.min(), middle=day.median(), last=day.max())


def _rhythm(data: RatingData) -> pl.DataFrame:
    """Where each pair stands among its user's and its business's reviews, with or without stars."""
    day = pl.col(DAY)
    return (
        data.pairs.sort(USER, DAY, BUSINESS)
        .with_columns(
            since_previous=day.diff().over(USER),
            until_next=-day.diff(-1).over(USER),
            earlier=pl.int_range(pl.len()).over(USER),
            same_day=pl.len().over(USER, DAY),
            user_age=day - day.min().over(USER),
            business_age=day - day.min().over(BUSINESS),
            business_future=day.max().over(BUSINESS) - day,
        )
        .unique([*PAIR, DAY], keep="last")
    )


def _nearby(data: RatingData, pairs: pl.DataFrame, side: str) -> pl.DataFrame:
    """The side's known residuals, each weighted by exp(-|days apart| / span), for each span."""
    days = (
        pl.concat(
            [data.residuals.select(side, DAY, RESIDUAL), pairs.select(side, DAY)], how="diagonal"
        )
        .group_by(side, DAY)
        .agg(pl.col(RESIDUAL).sum(), weight=pl.col(RESIDUAL).count())
        .sort(side, DAY)
    )
    gaps = days.select(pl.when(pl.col(side).diff() == 0).then(pl.col(DAY).diff()))
    gaps_before = gaps.to_series().cast(pl.Float64).fill_null(np.inf).to_numpy()
    columns = {}
    for span in MEMORY_DAYS[side]:
        kept = np.exp(-gaps_before / span)
        weight, total = (
            _smooth(days[name].to_numpy() * 1.0, kept) for name in ("weight", RESIDUAL)
        )
        columns[f"{side}_weight_{span}"] = weight
        columns[f"{side}_residual_{span}"] = total / (weight + 1)
    return days.select(side, DAY, **columns)


def _smooth(values: Floats, kept: Floats) -> Floats:
    """Spread each value both ways, where `kept[i]` of it survives between places i - 1 and i.

    Each direction is the recurrence sum[i] = value[i] + kept[i] * sum[i - 1], a bidiagonal system.
    """
    ones = np.ones(len(values))
    forward = scipy.linalg.solve_banded((1, 0), np.array([ones, -np.roll(kept, -1)]), values)
    backward = scipy.linalg.solve_banded((0, 1), np.array([-kept, ones]), values)
    return np.asarray(forward + backward - values)
