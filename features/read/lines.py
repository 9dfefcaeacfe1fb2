"""Rows remember the line they came from, so that any later check can blame it."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Final, TypeAlias

import polars as pl

from features.errors import InputError
from features.read.files import head
from features.read.finding import parts_of
from features.read.text import Block, first_text

LINE: Final = "#line"  # No table's own column is named so.
LINES_A_PART: Final = 1 << 32  # In a folder of parts, LINE tells the part too.

# Makes the error for a row's position and a cause.
Blame: TypeAlias = Callable[[int, str], InputError]


def numbered_lines(block: Block) -> pl.DataFrame:
    """The columns LINE and `text`."""
    lines = pl.read_lines(block.data, name="text")
    return lines.with_row_index(LINE, offset=block.lines.start)


def is_parquet(path: Path) -> bool:
    return head(path, 4) == b"PAR1"


def is_json_array(path: Path) -> bool:
    return bool(re.match(r"\ufeff?\s*\[\s*[{\]]", first_text(path)))


def place_of(path: Path, line: int) -> tuple[Path, str]:
    """A row's file, and where it is. Parquet and a JSON array have no lines, and count rows."""
    part, line = divmod(line, LINES_A_PART)
    file = parts_of(path)[part]
    return file, f"{'row' if is_parquet(file) or is_json_array(file) else 'line'} {line}"


def blame(path: Path, line: int, cause: str) -> InputError:
    """The error for a bad row."""
    file, place = place_of(path, line)
    return InputError(f"{file}{',' if place.startswith('line') else ':'} {place}: {cause}")


def by_line(path: Path, rows: pl.DataFrame) -> Blame:
    return lambda row, cause: blame(path, rows[LINE][row], cause)


def quoted(value: str | None) -> str:
    """A value as a message shows it."""
    if value is None:
        return "missing"
    if not value.strip():
        return "empty"
    return repr(value if len(value) <= 40 else value[:40] + "...")
