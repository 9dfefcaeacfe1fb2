"""Features copied, or nearly copied, from the side tables."""

import polars as pl

from features.builders.common import attach
from features.columns import BUSINESS, USER
from features.data import RatingData

COMMON_LABELS = 20


def profile(data: RatingData, pairs: pl.DataFrame) -> pl.DataFrame:
    """Votes, fans, compliments, elite years and age of the user's account."""
    useful = pl.col("useful") + 1
    return data.profiles(USER).select(
        USER,
        *("useful", "funny", "cool", "fans", "compliments", "friend_count", "joined"),
        funny_share=(pl.col("funny") + 1) / useful,
        cool_share=(pl.col("cool") + 1) / useful,
        elite_years=pl.col("elite").list.len(),
        last_elite=pl.col("elite").list.max(),
    )


def attributes(data: RatingData, pairs: pl.DataFrame) -> pl.DataFrame:
    """Open status, and the commonest attribute values as flags."""
    table = data.sides.attributes
    labels = table.select(BUSINESS, label=pl.format("{}={}", "attribute", "value"))
    businesses = data.profiles(BUSINESS).select(BUSINESS, "is_open")
    businesses = attach(businesses, table.group_by(BUSINESS).len("count"), BUSINESS)
    return attach(businesses, common_flags(labels), BUSINESS)


def hours(data: RatingData, pairs: pl.DataFrame) -> pl.DataFrame:
    """When the business is open. Closing at or before the opening hour means the next day."""
    length = 24 - (pl.col("opens") - pl.col("closes")) % 24
    return data.sides.hours.group_by(BUSINESS).agg(
        days=pl.len(),
        weekend_days=(pl.col("weekday") >= 5).sum(),
        weekly=length.sum(),
        opens=pl.col("opens").mean(),
        closes=(pl.col("opens") + length).mean(),
    )


def checkins(data: RatingData, pairs: pl.DataFrame) -> pl.DataFrame:
    """How busy the business is, and when."""
    count = pl.col("count")
    shares = {
        f"from_{6 * part}h": count.filter(pl.col("hour") // 6 == part).sum() / count.sum()
        for part in range(4)
    }
    weekend = count.filter(pl.col("weekday") >= 5).sum() / count.sum()
    table = data.sides.checkins.group_by(BUSINESS).agg(count.sum(), weekend=weekend, **shares)
    table = attach(table, data.pairs.group_by(BUSINESS).len("per_review"), BUSINESS)
    return table.with_columns(per_review=count / pl.col("per_review"))


def photos(data: RatingData, pairs: pl.DataFrame) -> pl.DataFrame:
    """The number of photos, in all and for each of Yelp's labels."""
    count = pl.col("count")
    by_label = {
        label: count.filter(pl.col("label") == label).sum()
        for label in ("food", "drink", "menu", "inside", "outside")
    }
    return data.sides.photos.group_by(BUSINESS).agg(count.sum(), **by_label)


def common_flags(labels: pl.DataFrame) -> pl.DataFrame:
    """From rows of business and label, a flag for each of the commonest labels."""
    counts = labels.group_by("label").len().sort("len", "label", descending=[True, False])
    return labels.group_by(BUSINESS).agg(
        (pl.col("label") == label).any().alias(f"is {label}")
        for label in counts["label"].head(COMMON_LABELS)
    )
