"""The visits task's 0/1 matrices, and the names of their columns."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from features.errors import InputError
from features.read.files import require_size
from features.read.lines import LINE, blame, is_json_array, is_parquet, numbered_lines, quoted
from features.read.parquet import parquet_rows
from features.read.text import text_blocks

MAX_COLUMNS, MAX_ROWS, MAX_CELLS = 20_000, 1_000_000, 250_000_000

_TEXT = pl.col("text")
# In a plain row every other byte is a cell, so NumPy can take the cells without parsing.
_IS_PLAIN = _TEXT.str.contains(r"^[01](?:[,;|\t ][01])*$")


def read_matrix(path: Path) -> NDArray[np.bool_]:
    """Users by businesses. An empty file gives the shape (0, 0)."""
    blocks, width, height = [], 0, 0
    for lines in _lines(path):
        rows = _plain_rows(lines) if width else _without_title(_plain_rows(lines))
        if rows.is_empty():
            continue
        # The commonest width, so that a short first row is blamed and not the second.
        width = width or rows["width"].mode().sort()[-1]
        if width > MAX_COLUMNS:
            raise InputError.at(path, None, f"has {width:,} columns; the limit is {MAX_COLUMNS:,}")
        if (height := height + len(rows)) > min(MAX_ROWS, MAX_CELLS // width):
            cause = f"has over {MAX_ROWS:,} rows or {MAX_CELLS:,} cells, the limits of a matrix"
            raise InputError.at(path, None, cause)
        faults = rows.filter(~pl.col("is_plain") | (pl.col("width") != width))
        if not faults.is_empty():
            raise blame(path, faults[LINE][0], _cause(faults["text"][0], width))
        characters = np.frombuffer(rows["text"].str.join(",").cast(pl.Binary).item(), np.uint8)
        blocks.append((characters[::2] == ord("1")).reshape(-1, width))
    return np.concatenate(blocks) if blocks else np.zeros((0, 0), np.bool_)


def is_matrix(path: Path) -> bool:
    """Whether the file starts with a row of 0s and 1s, where a table would have its header."""
    if path.is_dir() or (not is_parquet(path) and is_json_array(path)):
        return False
    first = next(_lines(path), None)
    return (
        first is not None and _without_title(_plain_rows(first.head(20)))["is_plain"].head(1).any()
    )


def read_names(path: Path) -> list[str]:
    """One name a line. A comma is part of the name, whether or not the line is quoted."""
    require_size(path)
    line = _TEXT.str.strip_chars()
    unquoted = line.str.extract(r'^"((?:[^"]|"")*)"$').str.replace_all('""', '"', literal=True)
    name = pl.coalesce(unquoted, line).str.strip_chars()
    return [
        text for lines in _lines(path) for text in lines.filter(line != "").select(name)["text"]
    ]


def _lines(path: Path) -> Iterator[pl.DataFrame]:
    if path.is_dir():
        raise InputError.at(path, None, "is a folder of parts; join them, since the order counts")
    if not is_parquet(path):
        return map(numbered_lines, text_blocks(path))
    cells = pl.exclude(LINE).fill_null("")
    return (
        rows.select(LINE, text=pl.concat_str(cells, separator=",")) for rows in parquet_rows(path)
    )


def _plain_rows(lines: pl.DataFrame) -> pl.DataFrame:
    """Drop blank lines, and respell padded, quoted, decimal and true/false cells."""
    rows = lines.with_columns(is_plain=_IS_PLAIN)
    if not rows["is_plain"].all():
        respelt = (
            _TEXT.str.replace_many(
                ['"', "true", "false"], ["", "1", "0"], ascii_case_insensitive=True
            )
            .str.strip_chars_end(",;|\t ")
            .str.strip_chars(" \xa0")
            .str.replace_all(r"(?:\.0+)?[eE]\+0+\b|\.0+\b", "")
            .str.replace_all(r"[ \xa0]+[,;|\t][ \xa0]*|[,;|\t][ \xa0]+| {2,}", ",")
        )
        rows = lines.with_columns(respelt).filter(_TEXT != "").with_columns(is_plain=_IS_PLAIN)
    return rows.with_columns(width=(_TEXT.str.len_bytes() + 1) // 2)


def _without_title(rows: pl.DataFrame) -> pl.DataFrame:
    """A title, or Excel's `sep=;`, has words and few cells. A damaged first row has many."""
    if not len(plain := rows["is_plain"].arg_true()) or not plain[0]:
        return rows
    is_short = _TEXT.str.count_matches(r"[,;|\t]|\b[01]\b") + 1 < rows["width"][plain[0]] / 2
    above = rows.head(plain[0]).filter(~(_TEXT.str.contains(r"\pL") & is_short))
    return pl.concat([above, rows.slice(plain[0])])


def _cause(row: str, width: int) -> str:
    cells = re.split(r"[,;|\t ]", row)
    for column, cell in enumerate(cells, 1):
        if cell not in ("0", "1"):
            return f"cell {column} is {quoted(cell)}, but must be 0 or 1 (a matrix has no header)"
    return f"has {len(cells)} cells, but the other rows have {width}"
