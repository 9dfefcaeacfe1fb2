"""Time: moods and drift, and the rhythm of a user's ratings."""

import numpy as np
import polars as pl
import scipy

from features.arrays import Columns, Floats
from features.builders.common import both_sides
from features.columns import DAY, ITEM, PAIR, RATING, RESIDUAL, TIME, USER
from features.dataset import Dataset, per_dataset
from features.timeline import Timeline, ticks

MEMORY_DAYS = {USER: (1, 20, 200), ITEM: (60, 400)}
MEMORY_SECONDS = (5, 40, 300)


def time(data: Dataset, pairs: pl.DataFrame) -> pl.DataFrame:
    """Residuals near the pair's day and the gaps around it; without a day, each side's era."""
    if DAY not in data.known:
        return pairs.clear()
    if not data.dated:
        return both_sides(pairs, lambda side: _era(data, side))
    columns = _rhythm(data, pairs)
    for side in PAIR:
        columns |= _nearby(data, pairs, side, DAY, MEMORY_DAYS[side])
        era = _spans(data, side)[pairs[side].to_numpy()] - pairs[DAY].to_numpy()[:, None]
        columns |= {f"{side}_age": -era[:, 0], f"{side}_future": era[:, 1]}
    if data.timed:
        columns |= _nearby(data, pairs, USER, TIME, MEMORY_SECONDS) | _sitting(data, pairs)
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
    rated = _rated(data, USER, DAY)
    latest, since_rated = rated.before(pairs)
    return {
        "since_previous": since,
        "until_next": days.after(pairs)[1],
        "earlier": np.where(np.isfinite(since), days.values("so_far")[before], 0),
        "same_day": np.where(gap == 0, days.values("count")[today], 1),
        "previous_rating": np.where(np.isfinite(since_rated), rated.values(RATING)[latest], np.nan),
    }


def _sitting(data: Dataset, pairs: pl.DataFrame) -> Columns:
    """What the user rated in the same second, as on one page, and just before and after."""
    moments = _moments(data)
    (before, since), (now, gap) = moments.before(pairs, inclusive=False), moments.before(pairs)
    after, until = moments.after(pairs)
    columns = {"seconds_since": since, "seconds_until": until}
    for name, rows, found in (
        ("previous", before, np.isfinite(since)),
        ("same", now, gap == 0),
        ("next", after, np.isfinite(until)),
    ):
        for figure in ("count", "item_bias", "mean", "place"):
            values = moments.values(figure)[rows]
            columns[f"{name}_second_{figure}"] = np.where(found, values, np.nan)
    return columns


@per_dataset
def _moments(data: Dataset) -> Timeline:
    ratings = data.known[RATING].extend_constant(None, len(data.unlabelled))
    rows = data.pairs.with_columns(ratings, bias=data.biases.item[data.pairs[ITEM].to_numpy()])
    rows = rows.with_columns(place=(pl.col(TIME).rank() / pl.len()).over(USER))
    figures = pl.len().alias("count"), pl.mean("bias").alias("item_bias"), pl.first("place")
    return Timeline.of(rows, USER, *figures, pl.mean(RATING).alias("mean"), unit=TIME)


def _nearby(
    data: Dataset, pairs: pl.DataFrame, side: str, unit: str, spans: tuple[int, ...]
) -> Columns:
    """The side's known residuals, each weighted by exp(-|time apart| / span), for each span."""
    rated = _rated(data, side, unit)
    (before, since), (after, until) = rated.before(pairs), rated.after(pairs)
    columns = {}
    for span in spans:
        forward, backward = _decayed(data, side, unit, span)
        name = f"{span}s" if unit == TIME else span
        weight, total = forward[before].T * np.exp(-since / span) + backward[after].T * np.exp(
            -until / span
        )
        columns[f"{side}_weight_{name}"] = weight
        columns[f"{side}_residual_{name}"] = total / (weight + 1)
    return columns


@per_dataset
def _active_days(data: Dataset) -> Timeline:
    days = Timeline.of(data.pairs, USER, pl.len().alias("count"))
    return Timeline(USER, days.rows.with_columns(so_far=pl.col("count").cum_sum().over(USER)))


@per_dataset
def _rated(data: Dataset, side: str, unit: str) -> Timeline:
    return Timeline.of(data.residuals, side, pl.len(), pl.sum(RESIDUAL), pl.last(RATING), unit=unit)


@per_dataset
def _decayed(data: Dataset, side: str, unit: str, span: int) -> tuple[Floats, Floats]:
    """For each day or second, the decayed count and residual sum up to it, and those from it on.

    Each direction is the recurrence sum[i] = value[i] + kept[i] * sum[i - 1], a bidiagonal system.
    """
    rows = _rated(data, side, unit).rows
    gaps = rows.select(pl.when(pl.col(side).diff() == 0).then(ticks(rows, unit).diff())).to_series()
    kept = np.exp(-gaps.cast(pl.Float64).fill_null(np.inf).to_numpy() / span)
    values, ones = rows.select("len", RESIDUAL).to_numpy(), np.ones(len(rows))
    forward = scipy.linalg.solve_banded((1, 0), np.array([ones, -np.roll(kept, -1)]), values)
    backward = scipy.linalg.solve_banded((0, 1), np.array([-kept, ones]), values)
    return forward.astype(np.float32), backward.astype(np.float32)
