"""Business profiles, with their categories, attributes and opening hours."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from features.columns import AVERAGE_STARS, BUSINESS, REVIEW_COUNT, STARS
from features.read.attributes import parse_attribute
from features.read.cells import AVERAGE, COUNT, FLAG, LABEL, convert, number
from features.read.checkins import WEEKDAYS
from features.read.nested import expand, items, literal
from features.read.profiles import Codes, known_rows, without_repeats
from features.sides import BUSINESS_SCHEMA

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


def read_businesses(path: Path, businesses: Codes) -> dict[str, pl.DataFrame]:
    """The tables `businesses`, `categories`, `attributes` and `hours`."""
    blocks = known_rows(path, businesses, [*_KINDS, "categories", "attributes", "hours"])
    rows = convert(path, without_repeats(path, businesses, blocks), _KINDS)
    # Releases up to 2016 have the postal code only at the end of the address.
    address_end = pl.col("full_address").str.extract(r", [A-Z]{2,3} ([A-Z\d][A-Z\d ]*)$")
    profiles = rows.with_columns(
        pl.col(STARS).alias(AVERAGE_STARS),
        pl.coalesce("is_open", "open"),
        pl.coalesce("postal_code", address_end),
    )
    long = partial(expand, path, rows, BUSINESS)
    attributes = long(
        items(pl.col("attributes")), parse_attribute, {"attribute": pl.String, "value": pl.String}
    )
    # Old profiles can say both yes and no, as "Good For Kids" and "Good for Kids": that is unknown.
    attributes = attributes.unique([BUSINESS, "attribute"], keep="none", maintain_order=True)
    hours = {"weekday": pl.Int8, "opens": pl.Float64, "closes": pl.Float64}
    return {
        "businesses": businesses.spread(profiles, BUSINESS_SCHEMA),
        "categories": long(_category_items(), _parse_category, {"category": pl.String}),
        "attributes": attributes,
        "hours": long(items(pl.col("hours")), _parse_hours, hours),
    }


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
