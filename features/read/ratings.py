"""Ratings, the pairs to predict, and reviews. Rows keep the order of the file."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path

import polars as pl

from features.columns import BUSINESS_ID, ID_PAIR, PREDICTION, STARS, TEXT, TIME, USER_ID
from features.errors import InputError
from features.read.cells import ID, RATING, TIMESTAMP, Kind, convert, number
from features.read.files import open_bytes
from features.read.lines import is_parquet
from features.read.table import read_blocks

MAX_RATINGS = 20_000_000

_PAIR = {USER_ID: ID, BUSINESS_ID: ID}
_RATING = {**_PAIR, STARS: RATING}


def read_pairs(path: Path) -> pl.DataFrame:
    """`user_id` and `business_id`. A stars column is never read."""
    return pl.concat(_checked_blocks(path, _PAIR, ID_PAIR)).select(ID_PAIR).rechunk()


def read_ratings(path: Path) -> pl.DataFrame:
    """`user_id`, `business_id` and `stars`."""
    return pl.concat(_checked_blocks(path, _RATING, [*_RATING])).select(*_RATING).rechunk()


def read_predictions(path: Path) -> pl.DataFrame:
    """`user_id`, `business_id` and `prediction`, which another tool may have left unclipped."""
    kinds = {**_PAIR, PREDICTION: number(-100, 100)}
    return pl.concat(_checked_blocks(path, kinds, [*kinds])).select(*kinds).rechunk()


def read_reviews(path: Path, texts: int = 0, *, dates_required: bool = True) -> pl.DataFrame:
    """Ratings with their `time` and `text`. Only the first `texts` rows keep their text."""
    kinds = {**_RATING, "date": TIMESTAMP}
    required = [*kinds] if dates_required else [*_RATING]
    blocks = []
    for rows in _checked_blocks(path, kinds, required, [TEXT] if texts else []):
        text = pl.lit(None, pl.String)
        if texts > 0:
            stripped = pl.col(TEXT).str.strip_chars().replace("", None)
            text = pl.when(pl.int_range(pl.len()) < texts).then(stripped)
        blocks.append(rows.select(*_RATING, pl.col("date").alias(TIME), text.alias(TEXT)))
        texts -= rows.height
    return pl.concat(blocks, rechunk=True)


def _checked_blocks(
    path: Path, kinds: Mapping[str, Kind], required: Sequence[str], unchecked: Sequence[str] = ()
) -> Iterator[pl.DataFrame]:
    if _is_too_long(path):
        raise InputError.at(
            path, None, f"has more than {MAX_RATINGS:,} ratings, which is the limit"
        )
    optional = [name for name in (*kinds, *unchecked) if name not in required]
    for rows in read_blocks(path, required, optional):
        yield convert(path, rows, kinds, required)


def _is_too_long(path: Path) -> bool:
    """Count before keeping anything. Counting line ends is quick, and clears nearly every file."""
    if not is_parquet(path):
        with open_bytes(path) as stream:
            line_ends = (chunk.count(b"\n") for chunk in iter(lambda: stream.read(1 << 20), b""))
            if all(total < MAX_RATINGS for total in accumulate(line_ends)):
                return False
    heights = (rows.height for rows in read_blocks(path, ID_PAIR))
    return any(total > MAX_RATINGS for total in accumulate(heights))
