"""Tables saved as one JSON object a line."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NoReturn

import polars as pl

from features.errors import InputError
from features.read.files import Block
from features.read.lines import LINE, numbered_lines


def json_rows(
    path: Path, blocks: Iterable[Block], columns: Sequence[str]
) -> Iterator[pl.DataFrame]:
    # A field declared as text arrives as its JSON whatever its shape, which covers every vintage.
    schema = dict.fromkeys(columns, pl.String)
    for block in blocks:
        try:
            rows = pl.read_ndjson(block.data, schema=schema)
        except pl.exceptions.ComputeError as error:
            raise _first_fault(path, block) or InputError.at(path, None, str(error)) from error
        if rows.height == len(block.lines):
            yield rows.with_row_index(LINE, offset=block.lines.start)
        else:
            filled = numbered_lines(block).filter(pl.col("text").str.contains(r"[^ \t]"))
            yield rows.insert_column(0, filled[LINE])


def _first_fault(path: Path, block: Block) -> InputError | None:
    """Find the line, which Polars does not name."""
    for line, text in numbered_lines(block).iter_rows():
        try:
            if text.strip(" \t") and not isinstance(json.loads(text, parse_constant=_refuse), dict):
                raise ValueError("it holds another kind of value")
        except (ValueError, RecursionError) as error:
            detail = getattr(error, "msg", str(error)).removesuffix(" at").removesuffix(" starting")
            cause = f"is cut off or not a JSON object ({detail}); each line must hold a whole one"
            return InputError.at(path, line, cause)
    return None


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} must be written null")
