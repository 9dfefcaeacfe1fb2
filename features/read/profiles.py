"""What the side tables share: strangers are dropped early, and a profile counts once."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any, Final

import polars as pl

from features.read.cells import ID, convert, only
from features.read.lines import LINE, blame
from features.read.table import read_blocks
from features.sides import CODE

FINGERPRINT: Final = "fingerprint"


class Codes:
    """The users or the businesses of a task. A code is a position in the ids."""

    def __init__(self, id_column: str, code_column: str, ids: pl.Series) -> None:
        self.id_column = id_column
        self.code_column = code_column
        self.ids = ids.cast(pl.String).rechunk()
        # A join or an Enum would index all the ids anew for each block of a file. Sorted hashes
        # are an index that lasts, and ten times as quick to search as the ids themselves.
        self._seed = next(seed for seed in count() if self.ids.hash(seed).is_unique().all())
        hashes = self.ids.hash(self._seed)
        self._hashes, self._codes = hashes.sort(), hashes.arg_sort().cast(CODE)

    def encode(self, ids: pl.Series) -> pl.Series:
        """The codes of these ids. A stranger's is null."""
        nearest = self._hashes.search_sorted(ids.hash(self._seed))
        codes = self._codes.gather(nearest, null_on_oob=True)
        return only(codes, self.ids.gather(codes) == ids).alias(self.code_column)

    def spread(self, profiles: pl.DataFrame | None, schema: dict[str, Any]) -> pl.DataFrame:
        """One row for each code, with or without a profile."""
        code = pl.int_range(pl.len(), dtype=CODE).alias(self.code_column)
        everyone = self.ids.to_frame(self.id_column).with_columns(code)
        if profiles is None:
            profiles = everyone.select(self.code_column, pl.lit(None).alias(LINE)).clear()
        rows = everyone.join(profiles, self.code_column, how="left", maintain_order="left")
        rows = rows.with_columns(has_profile=pl.col(LINE).is_not_null())
        return rows.match_to_schema(schema, missing_columns="insert", extra_columns="ignore")


def known_rows(path: Path, codes: Codes, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Blocks of the rows about the task's own ids, with a code and a fingerprint for the id."""
    for block in read_blocks(path, [codes.id_column], columns):
        rows = convert(path, block, {codes.id_column: ID}, required=[codes.id_column])
        known = rows.with_columns(codes.encode(rows[codes.id_column])).drop_nulls(codes.code_column)
        yield known.drop(codes.id_column).with_columns(pl.struct(columns).hash().alias(FINGERPRINT))


def without_repeats(path: Path, codes: Codes, blocks: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """One row for each id. A repeat that says something else is an error."""
    code = codes.code_column
    rows = pl.concat(blocks)
    if rows[code].n_unique() < rows.height:
        rows = rows.unique([code, FINGERPRINT], keep="first", maintain_order=True)
        conflicts = rows.filter(~pl.col(code).is_first_distinct())
        if not conflicts.is_empty():
            line, repeated = conflicts.select(LINE, code).row(0)
            earlier = rows.filter(pl.col(code) == repeated)[LINE][0]
            name = codes.ids[repeated]
            cause = f"{code} {name} is on line {earlier} too, with other values"
            raise blame(path, line, cause)
    return rows.drop(FINGERPRINT)
