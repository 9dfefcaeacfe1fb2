"""Whichever side tables a Yelp folder holds, in one spelling whatever the release."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

import polars as pl

from features.builders.common import attach
from features.columns import DAY, ITEM, ITEM_ID, PAIR, USER
from features.ids import CODE, Ids
from features.read.finding import find
from features.read.header import column_key
from features.sides import LABEL, Nouns, Sides
from features.yelp.businesses import read_businesses, read_field
from features.yelp.checkins import read_checkins
from features.yelp.columns import item_columns, user_columns
from features.yelp.fields import AVERAGE_STARS, BUSINESS_SCHEMA, FIELDS, REVIEW_COUNT, USER_SCHEMA
from features.yelp.posts import read_photos, read_tips
from features.yelp.profiles import spread
from features.yelp.raw import TIP, TOTALS_IN_FILES
from features.yelp.users import read_users

BUSINESS_TABLES = ("business", "business_attributes", "business_hours")
SIDE_TABLES = ("user", *BUSINESS_TABLES, "checkin", "tip", "photo")


def _empty(**schema: Any) -> Any:
    return field(default_factory=partial(pl.DataFrame, schema=schema))


@dataclass(frozen=True, eq=False)
class YelpSides(Sides):
    """Beside the two ordinary tables, the long ones that they sum up.

    Those are sorted, and empty when their file is absent. Weekdays run from Monday, 0. A tip's user
    or item is null when that one is a stranger to the task.
    """

    friends: pl.DataFrame = _empty(user=CODE, friend=CODE)
    categories: pl.DataFrame = _empty(item=CODE, category=pl.String)
    attributes: pl.DataFrame = _empty(item=CODE, attribute=pl.String, value=pl.String)
    hours: pl.DataFrame = _empty(item=CODE, weekday=pl.Int8, opens=pl.Float64, closes=pl.Float64)
    checkins: pl.DataFrame = _empty(item=CODE, weekday=pl.Int8, hour=pl.Int8, count=pl.Int32)
    photos: pl.DataFrame = _empty(item=CODE, label=pl.String, count=pl.Int32)
    tips: pl.DataFrame = _empty(
        user=CODE, item=CODE, day=pl.Int32, likes=pl.Int32, words=pl.List(pl.Int32)
    )

    nouns: ClassVar[Nouns] = Nouns("business", "businesses", "stars", "reviews")

    @classmethod
    def of(cls, **tables: Any) -> Self:
        """From the tables as they are read."""
        read = cls(**tables)
        users = user_columns(read.users, read.friends)
        items = item_columns(
            read.items, read.categories, read.attributes, read.hours, read.checkins, read.photos
        )
        return replace(read, users=users, items=items, fields=FIELDS, title="name")

    def without_totals(self, sides: Iterable[str] = PAIR) -> Self:
        """Blank the profile fields that were computed from ratings."""
        blank = [pl.lit(None, pl.Float64).alias(name) for name in (AVERAGE_STARS, REVIEW_COUNT)]
        for side in sides:
            self = self.with_table(side, self.table(side).with_columns(blank))
            if (raw := self.raw.get(side)) is not None:
                totals = [name for name in raw.columns if column_key(name) in TOTALS_IN_FILES]
                raw = raw.with_columns(pl.lit(None, pl.String).alias(name) for name in totals)
                self = replace(self, raw=self.raw | {side: raw})
        return self

    def before(self, pairs: pl.DataFrame) -> Self:
        """Tips with no day go too, since they might be later."""
        limits = pairs.group_by(USER).agg(limit=pl.min(DAY))

        def earlier(tips: pl.DataFrame) -> pl.DataFrame:
            limit = attach(tips.select(USER), limits, USER)["limit"]
            return tips.filter(limit.is_null() | (tips[DAY] < limit))

        raw = {name: earlier(rows) if name == TIP else rows for name, rows in self.raw.items()}
        return replace(self, tips=earlier(self.tips), raw=raw)

    def listing(self) -> pl.DataFrame:
        return self.items.select(ITEM_ID, "name", place="city", rating=AVERAGE_STARS).head(-1)

    def traits(self) -> pl.DataFrame:
        profiles = self.items.with_row_index(ITEM)
        tables = [
            self.categories.rename({"category": LABEL}),
            self.attributes.select(ITEM, label=pl.format("{}={}", "attribute", "value")),
            profiles.select(ITEM, label=pl.format("City={}", "city")),
            profiles.filter(~pl.col("is_open")).select(ITEM, label=pl.lit("Closed")),
        ]
        return pl.concat(tables, how="vertical_relaxed").drop_nulls()


def read_sides(
    folder: Path, users: Ids, items: Ids, names: Iterable[str] = SIDE_TABLES
) -> YelpSides:
    """The side tables of these `names`, for these ids."""
    readers = {
        "user": partial(read_users, users=users),
        "business": partial(read_businesses, businesses=items),
        "business_attributes": partial(read_field, "attributes", businesses=items),
        "business_hours": partial(read_field, "hours", businesses=items),
        "checkin": partial(read_checkins, businesses=items),
        "tip": partial(read_tips, users=users, businesses=items),
        "photo": partial(read_photos, businesses=items),
    }
    tables = {
        "users": spread(users, None, USER_SCHEMA),
        "items": spread(items, None, BUSINESS_SCHEMA),
    }
    for name in names:
        if path := find(folder, name):
            tables |= readers[name](path)
    return YelpSides.of(**tables)
