"""What the side tables share: strangers are dropped early, and a profile counts once."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Final

import polars as pl

from features.ids import Ids
from features.read.cells import ID, convert
from features.read.lines import LINE, blame
from features.read.table import read_blocks
from features.yelp.fields import ID_IN_FILES

FINGERPRINT: Final = "fingerprint"


def spread(ids: Ids, profiles: pl.DataFrame | None, schema: dict[str, Any]) -> pl.DataFrame:
    """One row for each code, with or without a profile."""
    table = ids.table(profiles)
    return table.match_to_schema(schema, missing_columns="insert", extra_columns="ignore")


def known_rows(path: Path, ids: Ids, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Blocks of the rows about the task's own ids, with a code and a fingerprint for the id."""
    key = ID_IN_FILES[ids.side]
    for block in read_blocks(path, [key], columns):
        rows = convert(path, block, {key: ID}, required=[key])
        known = rows.with_columns(ids.find(rows[key])).drop_nulls(ids.side).drop(key)
        yield known.with_columns(pl.struct(columns).hash().alias(FINGERPRINT))


def without_repeats(path: Path, ids: Ids, blocks: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """One row for each id. A repeat that says something else is an error."""
    code = ids.side
    rows = pl.concat(blocks)
    if rows[code].n_unique() < rows.height:
        rows = rows.unique([code, FINGERPRINT], keep="first", maintain_order=True)
        conflicts = rows.filter(~pl.col(code).is_first_distinct())
        if not conflicts.is_empty():
            line, repeated = conflicts.select(LINE, code).row(0)
            earlier = rows.filter(pl.col(code) == repeated)[LINE][0]
            name = f"{ID_IN_FILES[code].removesuffix('_id')} {ids.ids[repeated]}"
            cause = f"{name} is on line {earlier} too, with other values"
            raise blame(path, line, cause)
    return rows.drop(FINGERPRINT)
