"""Business profiles, with their categories, attributes and opening hours."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from features.columns import ITEM, ITEM_ID
from features.ids import Ids
from features.read.cells import AVERAGE, COUNT, FLAG, ID, LABEL, convert, number
from features.read.nested import expand, items, literal
from features.read.table import read_blocks
from features.yelp.attributes import parse_attribute
from features.yelp.checkins import WEEKDAYS
from features.yelp.fields import AVERAGE_STARS, BUSINESS_ID, BUSINESS_SCHEMA, REVIEW_COUNT, STARS
from features.yelp.profiles import known_rows, spread, without_repeats

_KINDS = {
    REVIEW_COUNT: COUNT,
    STARS: AVERAGE,
    **dict.fromkeys(("name", "city", "state", "postal_code", "full_address"), LABEL),
    "latitude": number(-90, 90),
    "longitude": number(-180, 180),
    "is_open": FLAG,
    "open": FLAG,
}
# In a joined string, only knowing these names tells their commas from the joining ones.
_CATEGORIES_WITH_COMMAS = (
    "Beer, Wine & Spirits",
    "Books, Mags, Music & Video",
    "Used, Vintage & Consignment",
    "Wills, Trusts, & Probates",
)
_JOINED_CATEGORY = "|".join((*_CATEGORIES_WITH_COMMAS, r"[^,\s][^,]*"))
_CLOCK = re.compile(r"\b([01]?\d|2[0-4]):([0-5]?\d)\b")


def read_businesses(path: Path, businesses: Ids) -> dict[str, pl.DataFrame]:
    """The tables `items`, `categories`, `attributes` and `hours`."""
    blocks = known_rows(path, businesses, [*_KINDS, "categories", "attributes", "hours"])
    rows = convert(path, without_repeats(path, businesses, blocks), _KINDS)
    # Releases up to 2016 have the postal code only at the end of the address.
    address_end = pl.col("full_address").str.extract(r", [A-Z]{2,3} ([A-Z\d][A-Z\d ]*)$")
    profiles = rows.with_columns(
        pl.col(STARS).alias(AVERAGE_STARS),
        pl.coalesce("is_open", "open"),
        pl.coalesce("postal_code", address_end),
    )
    long = partial(expand, path, rows, ITEM)
    attributes = long(
        items(pl.col("attributes")), parse_attribute, {"attribute": pl.String, "value": pl.String}
    )
    # Old profiles can say both yes and no, as "Good For Kids" and "Good for Kids": that is unknown.
    attributes = attributes.unique([ITEM, "attribute"], keep="none", maintain_order=True)
    hours = {"weekday": pl.Int8, "opens": pl.Float64, "closes": pl.Float64}
    return {
        "items": spread(businesses, profiles, BUSINESS_SCHEMA),
        "categories": long(_category_items(), _parse_category, {"category": pl.String}),
        "attributes": attributes,
        "hours": long(items(pl.col("hours")), _parse_hours, hours),
    }


def read_business_ids(path: Path) -> pl.DataFrame:
    blocks = read_blocks(path, [BUSINESS_ID])
    rows = pl.concat(convert(path, b, {BUSINESS_ID: ID}, required=[BUSINESS_ID]) for b in blocks)
    return rows.select(pl.col(BUSINESS_ID).alias(ITEM_ID))


def _category_items() -> pl.Expr:
    cell = pl.col("categories")
    is_list = cell.str.starts_with("[")
    return pl.when(is_list).then(items(cell)).otherwise(cell.str.extract_all(_JOINED_CATEGORY))


def _parse_category(item: str) -> Iterator[tuple[str]]:
    value = literal(item)
    yield (value if isinstance(value, str) else item.strip("\"'"),)


def _parse_hours(item: str) -> Iterator[tuple[int, float, float]]:
    """Read `"Monday 9:0-17:30"`, `"Monday": "9:0-17:30"` or `"Monday": {"close": ...}`."""
    if re.search(r"""\b(null|None)["']?$""", item):
        return
    day = re.search("|".join(WEEKDAYS), item)
    times = [int(hour) + int(minute) / 60 for hour, minute in _CLOCK.findall(item)]
    if not day or len(times) != 2 or re.search(r"(?i)\d ?[ap]m", item):
        raise ValueError("a weekday with two times on the 24-hour clock")
    opens, closes = reversed(times) if re.search("close.*open", item) else times
    yield WEEKDAYS.index(day[0]), opens, closes
