"""Rows remember the line they came from, so that any later check can blame it."""

from pathlib import Path
from typing import Final

import polars as pl

from features.errors import InputError
from features.read.files import Block, head

LINE: Final = "#line"  # No table's own column is named so.


def numbered_lines(block: Block) -> pl.DataFrame:
    """The columns LINE and `text`."""
    lines = pl.read_lines(block.data, name="text")
    return lines.with_row_index(LINE, offset=block.lines.start)


def is_parquet(path: Path) -> bool:
    return head(path, 4) == b"PAR1"


def blame(path: Path, line: int, cause: str) -> InputError:
    """The error for a bad row. Parquet has no lines, so there the number is a row's."""
    if is_parquet(path):
        return InputError.at(path, None, f"row {line}: {cause}")
    return InputError.at(path, line, cause)


def quoted(value: str | None) -> str:
    """A value as a message shows it."""
    if value is None:
        return "missing"
    if not value.strip():
        return "empty"
    return repr(value if len(value) <= 40 else value[:40] + "...")
