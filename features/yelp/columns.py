"""Yelp's profiles and long tables, summed up as ordinary columns of users and of items."""

import numpy as np
import polars as pl

from features.builders.common import attach
from features.columns import ITEM, USER
from features.ids import CODE
from features.yelp.fields import DAY_PARTS, PHOTO_LABELS

CELLS_PER_DEGREE = 50  # about two kilometres
IS_WEEKEND = pl.col("weekday") >= 5
QUIETEST_HOUR, LEAST_OFFSET, LEAST_CHECKINS = 3, 3, 1000


def user_columns(profiles: pl.DataFrame, friends: pl.DataFrame) -> pl.DataFrame:
    useful, funny, cool = (pl.col(vote).clip(0).log1p() for vote in ("useful", "funny", "cool"))
    return _joined(USER, profiles, friends.group_by(USER).agg(friends="friend")).with_columns(
        funny_share=funny - useful,
        cool_share=cool - useful,
        elite_years=pl.col("elite").list.len(),
        last_elite=pl.col("elite").list.max(),
    )


def item_columns(
    profiles: pl.DataFrame,
    categories: pl.DataFrame,
    attributes: pl.DataFrame,
    hours: pl.DataFrame,
    checkins: pl.DataFrame,
    photos: pl.DataFrame,
) -> pl.DataFrame:
    labels = attributes.select(ITEM, attributes=pl.format("{}={}", "attribute", "value"))
    summaries = (
        categories.group_by(ITEM).agg(categories="category"),
        labels.group_by(ITEM).agg("attributes"),
        _hours(hours),
        _checkins(_in_local_time(checkins, profiles)),
        _photos(photos),
    )
    cell = [(pl.col(axis) * CELLS_PER_DEGREE).floor() for axis in ("latitude", "longitude")]
    return _joined(ITEM, profiles, *summaries).with_columns(
        # No line in a file of check-ins means none.
        pl.col("checkins", *DAY_PARTS).fill_null(0 if len(checkins) else pl.lit(None)),
        chain=pl.col("name").str.to_lowercase(),
        district=pl.format("{} {}", *cell),
    )


def _hours(hours: pl.DataFrame) -> pl.DataFrame:
    """Closing at or before the opening hour means the next day."""
    length = 24 - (pl.col("opens") - pl.col("closes")) % 24
    return hours.group_by(ITEM).agg(
        open_days=pl.len(),
        open_weekend_days=IS_WEEKEND.sum(),
        weekly_hours=length.sum(),
        opens=pl.mean("opens"),
        closes=(pl.col("opens") + length).mean(),
    )


def _in_local_time(checkins: pl.DataFrame, profiles: pl.DataFrame) -> pl.DataFrame:
    """Early releases count in local time, and later ones in UTC. Each state's night tells which."""
    rows = checkins.with_columns(profiles["state"].fill_null("").gather(checkins[ITEM]))
    offsets = {"": 0}
    for (state,), own in rows.group_by("state"):
        counts = np.bincount(own["hour"].to_numpy(), own["count"].to_numpy(), 24)
        quietest = int((np.roll(counts, 1) + counts + np.roll(counts, -1)).argmin())
        offset = (quietest - QUIETEST_HOUR + 12) % 24 - 12
        offsets[state] = offset * int(
            abs(offset) >= LEAST_OFFSET and counts.sum() >= LEAST_CHECKINS
        )
    offset_of = pl.col("state").replace_strict(offsets, return_dtype=pl.Int32)
    hours = (pl.col("weekday").cast(pl.Int32) * 24 + pl.col("hour") - offset_of) % (7 * 24)
    return rows.with_columns(weekday=hours // 24, hour=hours % 24)


def _checkins(checkins: pl.DataFrame) -> pl.DataFrame:
    count = pl.col("count")
    shares = {
        name: count.filter(pl.col("hour") // 4 == part).sum() / (count.sum() + 5)
        for part, name in enumerate(DAY_PARTS)
    }
    weekend = count.filter(IS_WEEKEND).sum() / count.sum()
    return checkins.group_by(ITEM).agg(checkins=count.sum(), weekend_checkins=weekend, **shares)


def _photos(photos: pl.DataFrame) -> pl.DataFrame:
    count = pl.col("count")
    labelled = {f"{name}_photos": count.filter(label=name).sum() for name in PHOTO_LABELS}
    return photos.group_by(ITEM).agg(photos=count.sum(), **labelled)


def _joined(side: str, profiles: pl.DataFrame, *summaries: pl.DataFrame) -> pl.DataFrame:
    table = profiles.with_columns(pl.int_range(pl.len(), dtype=CODE).alias(side))
    for summary in summaries:
        table = attach(table, summary, side)
    return table.drop(side)
