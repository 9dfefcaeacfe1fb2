"""Ratings, the pairs to predict, and reviews. Rows keep the order of the file."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import polars as pl

from features.columns import ID_PAIR, ITEM_ID, RATING, TEXT, TIME, USER_ID
from features.read import table
from features.read.cells import Kind, convert
from features.yelp.fields import BUSINESS_ID, STARS
from features.yelp.values import ID, TIMESTAMP, number

_PAIR = {USER_ID: ID, BUSINESS_ID: ID}
_RATING = {**_PAIR, STARS: number(1, 5)}
_DATE = {"date": TIMESTAMP}
_RENAMED = {BUSINESS_ID: ITEM_ID, STARS: RATING, "date": TIME}


def read_pairs(path: Path, *, dates: bool = False) -> pl.DataFrame:
    """`user_id` and `item_id`, and with `dates` any `time`. A stars column is never read."""
    rows = pl.concat(_checked_blocks(path, _PAIR | (_DATE if dates else {}), [*_PAIR]))
    return rows.select(*ID_PAIR, *([TIME] if dates and rows[TIME].count() else [])).rechunk()


def read_ratings(path: Path) -> pl.DataFrame:
    """`user_id`, `item_id` and `rating`."""
    return pl.concat(_checked_blocks(path, _RATING, [*_RATING])).select(*ID_PAIR, RATING).rechunk()


def read_reviews(path: Path, texts: int = 0, *, dates_required: bool = True) -> pl.DataFrame:
    """Ratings with their `time` and `text`. Only the first `texts` rows keep their text."""
    kinds = _RATING | _DATE
    required = [*kinds] if dates_required else [*_RATING]
    blocks = []
    for rows in _checked_blocks(path, kinds, required, [TEXT] if texts else []):
        text = pl.lit(None, pl.String)
        if texts > 0:
            stripped = pl.col(TEXT).str.strip_chars().replace("", None)
            text = pl.when(pl.int_range(pl.len()) < texts).then(stripped)
        blocks.append(rows.select(*ID_PAIR, RATING, TIME, text.alias(TEXT)))
        texts -= rows.height
    return pl.concat(blocks, rechunk=True)


def _checked_blocks(
    path: Path, kinds: Mapping[str, Kind], required: Sequence[str], unchecked: Sequence[str] = ()
) -> Iterator[pl.DataFrame]:
    table.require_few_rows(path, USER_ID)
    optional = [name for name in (*kinds, *unchecked) if name not in required]
    for rows in table.read_blocks(path, required, optional):
        yield convert(path, rows, kinds, required).rename(_RENAMED, strict=False)
