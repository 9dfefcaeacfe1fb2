"""Time: moods and drift, and the rhythm of a user's ratings."""

import numpy as np
import polars as pl
import scipy

from features.arrays import Columns, Floats
from features.builders.common import both_sides
from features.columns import DAY, ITEM, PAIR, RATING, RESIDUAL, USER
from features.dataset import Dataset, per_dataset
from features.timeline import Timeline

MEMORY_DAYS = {USER: (1, 20, 200), ITEM: (60, 400)}


def time(data: Dataset, pairs: pl.DataFrame) -> pl.DataFrame:
    """Residuals near the pair's day and the gaps around it; without a day, each side's era."""
    if DAY not in data.known:
        return pairs.clear()
    if not data.dated:
        return both_sides(pairs, lambda side: _era(data, side))
    columns = _rhythm(data, pairs)
    for side in PAIR:
        columns |= _nearby(data, pairs, side)
        era = _spans(data, side)[pairs[side].to_numpy()] - pairs[DAY].to_numpy()[:, None]
        columns |= {f"{side}_age": -era[:, 0], f"{side}_future": era[:, 1]}
    return pairs.with_columns(date=DAY, **columns)


@per_dataset
def _era(data: Dataset, side: str) -> pl.DataFrame:
    day = pl.col(DAY)
    return data.known.group_by(side).agg(first=day.min(), middle=day.median(), last=day.max())


@per_dataset
def _spans(data: Dataset, side: str) -> Floats:
    """For each code, the first and the last day of its pairs."""
    ends = data.pairs.group_by(side).agg(first=pl.min(DAY), last=pl.max(DAY))
    spans = np.full((len(data.sides.table(side)), 2), np.nan)
    spans[ends[side].to_numpy()] = ends.drop(side).to_numpy()
    return spans


def _rhythm(data: Dataset, pairs: pl.DataFrame) -> Columns:
    """Where each pair stands among its user's others, with a rating or without."""
    days = _active_days(data)
    before, since = days.before(pairs, inclusive=False)
    today, gap = days.before(pairs)
    rated = _rated_days(data, USER)
    latest, since_rated = rated.before(pairs)
    return {
        "since_previous": since,
        "until_next": days.after(pairs)[1],
        "earlier": np.where(np.isfinite(since), days.values("so_far")[before], 0),
        "same_day": np.where(gap == 0, days.values("count")[today], 1),
        "previous_rating": np.where(np.isfinite(since_rated), rated.values(RATING)[latest], np.nan),
    }


def _nearby(data: Dataset, pairs: pl.DataFrame, side: str) -> Columns:
    """The side's known residuals, each weighted by exp(-|days apart| / span), for each span."""
    days = _rated_days(data, side)
    (before, since), (after, until) = days.before(pairs), days.after(pairs)
    columns = {}
    for span in MEMORY_DAYS[side]:
        forward, backward = _decayed(data, side, span)
        weight, total = forward[before].T * np.exp(-since / span) + backward[after].T * np.exp(
            -until / span
        )
        columns[f"{side}_weight_{span}"] = weight
        columns[f"{side}_residual_{span}"] = total / (weight + 1)
    return columns


@per_dataset
def _active_days(data: Dataset) -> Timeline:
    days = Timeline.of(data.pairs, USER, pl.len().alias("count"))
    return Timeline(USER, days.rows.with_columns(so_far=pl.col("count").cum_sum().over(USER)))


@per_dataset
def _rated_days(data: Dataset, side: str) -> Timeline:
    return Timeline.of(data.residuals, side, pl.len(), pl.sum(RESIDUAL), pl.last(RATING))


@per_dataset
def _decayed(data: Dataset, side: str, span: int) -> tuple[Floats, Floats]:
    """For each day, the decayed count and residual sum up to it, and those from it on.

    Each direction is the recurrence sum[i] = value[i] + kept[i] * sum[i - 1], a bidiagonal system.
    """
    rows = _rated_days(data, side).rows
    gaps = rows.select(pl.when(pl.col(side).diff() == 0).then(pl.col(DAY).diff())).to_series()
    kept = np.exp(-gaps.cast(pl.Float64).fill_null(np.inf).to_numpy() / span)
    values, ones = rows.select("len", RESIDUAL).to_numpy(), np.ones(len(rows))
    forward = scipy.linalg.solve_banded((1, 0), np.array([ones, -np.roll(kept, -1)]), values)
    backward = scipy.linalg.solve_banded((0, 1), np.array([-kept, ones]), values)
    return forward.astype(np.float32), backward.astype(np.float32)
