"""What the side tables share: strangers are dropped early, and a profile counts once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final, Self

import polars as pl

from features.read.cells import ID, convert
from features.read.lines import LINE, blame
from features.read.table import read_blocks
from features.sides import CODE

FINGERPRINT: Final = "fingerprint"


@dataclass(frozen=True)
class Codes:
    """The users or the businesses of a task. A code is a position in the ids."""

    id_column: str
    code_column: str
    ids: pl.Enum

    @classmethod
    def of(cls, id_column: str, code_column: str, ids: pl.Series) -> Self:
        return cls(id_column, code_column, pl.Enum(ids.cast(pl.String)))

    def encode(self, ids: pl.Expr | None = None) -> pl.Expr:
        """The codes of these ids, or of the id column. A stranger's is null."""
        ids = pl.col(self.id_column) if ids is None else ids
        return ids.cast(self.ids, strict=False).to_physical().cast(CODE).alias(self.code_column)

    def spread(self, profiles: pl.DataFrame | None, schema: dict[str, Any]) -> pl.DataFrame:
        """One row for each code, with or without a profile."""
        everyone = self.ids.categories.to_frame(self.id_column).with_columns(self.encode())
        if profiles is None:
            profiles = everyone.select(self.code_column, pl.lit(None).alias(LINE)).clear()
        rows = everyone.join(profiles, self.code_column, how="left", maintain_order="left")
        rows = rows.with_columns(has_profile=pl.col(LINE).is_not_null())
        return rows.match_to_schema(schema, missing_columns="insert", extra_columns="ignore")


def known_rows(path: Path, codes: Codes, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Blocks of the rows about the task's own ids, with a code and a fingerprint for the id."""
    for block in read_blocks(path, [codes.id_column], columns):
        rows = convert(path, block, {codes.id_column: ID}, required=[codes.id_column])
        known = rows.with_columns(codes.encode()).drop_nulls(codes.code_column)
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
            name = codes.ids.categories[repeated]
            cause = f"{code} {name} is on line {earlier} too, with other values"
            raise blame(path, line, cause)
    return rows.drop(FINGERPRINT)
