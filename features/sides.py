"""The side tables of a rating task, in one spelling whatever the Yelp vintage."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import polars as pl

from features.columns import (
    AVERAGE_STARS,
    BUSINESS,
    BUSINESS_ID,
    DAY,
    REVIEW_COUNT,
    TEXT,
    USER,
    USER_ID,
)

CODE = pl.Int32

USER_SCHEMA: dict[str, Any] = {
    USER_ID: pl.String,
    "has_profile": pl.Boolean,
    REVIEW_COUNT: pl.Float64,
    AVERAGE_STARS: pl.Float64,
    "useful": pl.Float64,
    "funny": pl.Float64,
    "cool": pl.Float64,
    "fans": pl.Float64,
    "compliments": pl.Float64,  # all kinds together
    "friend_count": pl.Float64,  # strangers to the task included
    "elite": pl.List(pl.Int32),  # years
    "joined": pl.Int32,  # days since 1970
}
BUSINESS_SCHEMA: dict[str, Any] = {
    BUSINESS_ID: pl.String,
    "has_profile": pl.Boolean,
    REVIEW_COUNT: pl.Float64,
    AVERAGE_STARS: pl.Float64,  # "stars" in the files: rounded to a half
    "name": pl.String,
    "city": pl.String,
    "state": pl.String,
    "postal_code": pl.String,
    "latitude": pl.Float64,
    "longitude": pl.Float64,
    "is_open": pl.Boolean,
}


def empty_table(schema: dict[str, Any]) -> Any:
    return field(default_factory=partial(pl.DataFrame, schema=schema))


@dataclass(frozen=True, eq=False)
class Sides:
    """Everything known about users and businesses apart from their ratings.

    `users` and `businesses` have one row for each code, with nulls where a profile is silent. The
    other tables are long, sorted, and empty when their file is absent. Weekdays run from Monday, 0.
    """

    users: pl.DataFrame
    businesses: pl.DataFrame
    friends: pl.DataFrame = empty_table({USER: CODE, "friend": CODE})
    categories: pl.DataFrame = empty_table({BUSINESS: CODE, "category": pl.String})
    attributes: pl.DataFrame = empty_table(
        {BUSINESS: CODE, "attribute": pl.String, "value": pl.String}
    )
    hours: pl.DataFrame = empty_table(
        {BUSINESS: CODE, "weekday": pl.Int8, "opens": pl.Float64, "closes": pl.Float64}
    )
    checkins: pl.DataFrame = empty_table(
        {BUSINESS: CODE, "weekday": pl.Int8, "hour": pl.Int8, "count": pl.Int32}
    )
    photos: pl.DataFrame = empty_table({BUSINESS: CODE, "label": pl.String, "count": pl.Int32})
    # A tip's user or business is null when that one is a stranger to the task.
    tips: pl.DataFrame = empty_table(
        {USER: CODE, BUSINESS: CODE, DAY: pl.Int32, "likes": pl.Int32, TEXT: pl.String}
    )

    def without_totals(self) -> Self:
        """Blank the profile fields that were computed from hidden ratings."""
        blank = [pl.lit(None, pl.Float64).alias(name) for name in (AVERAGE_STARS, REVIEW_COUNT)]
        return replace(
            self,
            users=self.users.with_columns(blank),
            businesses=self.businesses.with_columns(blank),
        )
