"""Business profiles, with their categories, attributes and opening hours."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from features.columns import ITEM, ITEM_ID
from features.ids import Ids
from features.read.cells import convert
from features.read.nested import expand, items, literal
from features.read.table import read_blocks
from features.yelp.attributes import parse_attribute
from features.yelp.checkins import WEEKDAYS
from features.yelp.fields import AVERAGE_STARS, BUSINESS_ID, BUSINESS_SCHEMA, REVIEW_COUNT, STARS
from features.yelp.profiles import columns_of, known_rows, require_profiles, spread, without_repeats
from features.yelp.values import AVERAGE, COUNT, FLAG, ID, LABEL, number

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
    require_profiles(path, businesses, rows := without_repeats(path, businesses, blocks))
    rows = convert(path, rows, _KINDS)
    # Releases up to 2016 have the postal code only at the end of the address.
    address_end = pl.col("full_address").str.extract(r", [A-Z]{2,3} ([A-Z\d][A-Z\d ]*)$")
    profiles = rows.with_columns(
        pl.col(STARS).alias(AVERAGE_STARS),
        pl.col("name").str.replace(r'(?s)^"(.*)"$', "$1"),  # Kaggle's edition quotes them twice.
        pl.coalesce("is_open", "open"),
        pl.coalesce("postal_code", address_end),
    )
    categories = {"category": pl.String}
    return {
        "items": spread(businesses, profiles, BUSINESS_SCHEMA),
        "categories": expand(path, rows, ITEM, _category_items(), _parse_category, categories),
        **{field: parse(path, rows) for field, parse in _NESTED.items()},
    }


def read_field(field: str, path: Path, businesses: Ids) -> dict[str, pl.DataFrame]:
    """`attributes` or `hours`, from a file with a column for each key, as in Kaggle's edition."""
    keys = {name: name.split("_") for name in columns_of(path, businesses)}
    blocks = known_rows(path, businesses, [field], {field: keys} if keys else None)
    require_profiles(path, businesses, rows := without_repeats(path, businesses, blocks))
    return {field: _NESTED[field](path, rows)}


def _attributes(path: Path, rows: pl.DataFrame) -> pl.DataFrame:
    schema = {"attribute": pl.String, "value": pl.String}
    long = expand(path, rows, ITEM, items(pl.col("attributes")), parse_attribute, schema)
    # Old profiles can say both yes and no, as "Good For Kids" and "Good for Kids": that is unknown.
    return long.unique([ITEM, "attribute"], keep="none", maintain_order=True)


def _hours(path: Path, rows: pl.DataFrame) -> pl.DataFrame:
    schema = {"weekday": pl.Int8, "opens": pl.Float64, "closes": pl.Float64}
    return expand(path, rows, ITEM, items(pl.col("hours")), _parse_hours, schema)


_NESTED = {"attributes": _attributes, "hours": _hours}


def read_business_ids(path: Path) -> pl.DataFrame:
    blocks = read_blocks(path, [BUSINESS_ID])
    rows = pl.concat(convert(path, b, {BUSINESS_ID: ID}, required=[BUSINESS_ID]) for b in blocks)
    return rows.select(pl.col(BUSINESS_ID).alias(ITEM_ID))


def _category_items() -> pl.Expr:
    cell = pl.col("categories")
    is_list = cell.str.starts_with("[")
    joined = pl.when(cell.str.contains(";")).then(cell.str.split(";"))
    return (
        pl.when(is_list)
        .then(items(cell))
        .otherwise(joined.otherwise(cell.str.extract_all(_JOINED_CATEGORY)))
    )


def _parse_category(item: str) -> Iterator[tuple[str]]:
    value = literal(item)
    yield (value if isinstance(value, str) else item.strip("\"'"),)


def _parse_hours(item: str) -> Iterator[tuple[int, float, float]]:
    """Read `"Monday 9:0-17:30"`, `"Monday": "9:0-17:30"` or `"Monday": {"close": ...}`."""
    if re.search(r"""\b(null|None)["']?\}?$""", item) and not _CLOCK.search(item):
        return
    day = re.search("|".join(WEEKDAYS), item.title())
    times = [int(hour) + int(minute) / 60 for hour, minute in _CLOCK.findall(item)]
    if not day or len(times) != 2 or re.search(r"(?i)\d ?[ap]m", item):
        raise ValueError("a weekday with two times on the 24-hour clock")
    opens, closes = reversed(times) if re.search("close.*open", item) else times
    yield WEEKDAYS.index(day[0]), opens, closes
