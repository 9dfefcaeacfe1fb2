"""Yelp's own names, and what each column of its side tables is used for."""

from typing import Any, Final

import polars as pl

from features.columns import HAS_PROFILE, ITEM, ITEM_ID, USER, USER_ID
from features.scale import Scale
from features.sides import EFFECT, PRIOR, REPORT, TREES, Field

BUSINESS_ID: Final = "business_id"
STARS: Final = "stars"
ID_IN_FILES: Final = {USER: USER_ID, ITEM: BUSINESS_ID}
FIVE_STARS: Final = Scale(1.0, 5.0, (1.0, 2.0, 3.0, 4.0, 5.0))

# A profile's totals. They may count ratings that a competition hides.
TOTALS: Final = "totals"
AVERAGE_STARS: Final = "average_stars"
REVIEW_COUNT: Final = "review_count"
ROUNDING: Final = {USER: 0.01, ITEM: 0.5}

PHOTO_LABELS: Final = ("food", "drink", "menu", "inside", "outside")
DAY_PARTS: Final = tuple(f"checkins_from_{hour}h" for hour in range(0, 24, 4))

USER_SCHEMA: dict[str, Any] = {
    USER_ID: pl.String,
    HAS_PROFILE: pl.Boolean,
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
    ITEM_ID: pl.String,
    HAS_PROFILE: pl.Boolean,
    REVIEW_COUNT: pl.Float64,
    AVERAGE_STARS: pl.Float64,  # "stars" in the files
    "name": pl.String,
    "city": pl.String,
    "state": pl.String,
    "postal_code": pl.String,
    "latitude": pl.Float64,
    "longitude": pl.Float64,
    "is_open": pl.Boolean,
}


def _fields(
    side: str, group: str, *columns: str, uses: tuple[str, ...] = Field.uses
) -> list[Field]:
    return [Field(side, column, group, uses) for column in columns]


FIELDS: Final = (
    *_fields(USER, "profile", "useful", "funny", "cool", "fans", "compliments", "friend_count"),
    *_fields(USER, "profile", "funny_share", "cool_share", "elite_years"),
    *_fields(USER, "profile", "joined", "last_elite", uses=(TREES,)),
    Field(USER, "friends", "friends"),
    Field(USER, REVIEW_COUNT, TOTALS, (PRIOR,)),
    Field(ITEM, REVIEW_COUNT, TOTALS, (PRIOR,)),
    Field(ITEM, "categories", "categories"),
    Field(ITEM, "is_open", "attributes"),
    Field(ITEM, "attributes", "attributes", (TREES, PRIOR)),
    Field(ITEM, "chain", "chain", (TREES, PRIOR, EFFECT)),
    Field(ITEM, "city", "place"),
    Field(ITEM, "state", "place", (REPORT,)),
    Field(ITEM, "district", "place", (PRIOR,)),
    *_fields(ITEM, "place", "latitude", "longitude", uses=(TREES,)),
    *_fields(ITEM, "checkins", "checkins", *DAY_PARTS),
    Field(ITEM, "weekend_checkins", "checkins", (TREES,)),
    *_fields(ITEM, "hours", "open_days", "open_weekend_days", "weekly_hours", uses=(TREES,)),
    *_fields(ITEM, "hours", "opens", "closes", uses=(TREES,)),
    *_fields(
        ITEM, "photos", "photos", *(f"{label}_photos" for label in PHOTO_LABELS), uses=(TREES,)
    ),
)
