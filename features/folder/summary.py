"""The words in which a run says what it made of each table."""

from collections.abc import Sequence

import polars as pl

from features.columns import TIME
from features.tables import SideTable


def counted(rows: pl.DataFrame, what: str) -> str:
    """With the first and last date, which show at once if times were read in the wrong unit."""
    if TIME not in rows.columns or rows.is_empty():
        return f"{len(rows):,} {what}"
    first, last = rows.select(pl.min(TIME).alias("first"), pl.max(TIME)).row(0)
    return f"{len(rows):,} {what}, dated {first:%Y-%m-%d} to {last:%Y-%m-%d}"


def unrated_mark(ratings: pl.Series) -> list[str]:
    """A warning if the lowest rating looks like a mark for "not rated", as -1 below 1 to 10."""
    levels = ratings.unique().sort()
    if len(levels) < 5 or levels[0] not in (-1, 0) or levels[1] < 1:
        return []
    lowest, next_lowest = ((ratings == level).sum() for level in levels[:2])
    if levels[0] == 0 and lowest <= 5 * next_lowest:
        return []
    return [
        f"{lowest:,} ratings are {levels[0]:g}, and count as ratings. If that means "
        '"not rated" and the test has none, remove those rows.'
    ]


def side_sentence(
    place: str, role: str, ids: pl.Series, columns: list[str], table: SideTable, known: pl.Series
) -> str:
    matched = f"{ids.is_in(known.implode()).sum():,} of the {len(known):,} {role}s"
    title = f"; {table.name} is the name" if table.name in columns else ""
    rest = [name for name in columns if name not in (*table.features, table.name)]
    return f"{place}: {len(ids):,} {role} rows, matching {matched}{title}{unused(rest)}."


def unused(columns: Sequence[str]) -> str:
    return f"; unused columns: {', '.join(columns)}" if columns else ""
