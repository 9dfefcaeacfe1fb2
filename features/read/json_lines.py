"""Tables saved as one JSON object a line."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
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
            line, cause = _first_fault(block) or (block.lines.start, f"starts bad JSON: {error}")
            # The lines above may hold an earlier fault of another kind.
            yield from json_rows(path, block.cut(line)[:1], columns)
            raise InputError.at(path, line, cause) from error
        if rows.height == len(block.lines):
            yield rows.with_row_index(LINE, offset=block.lines.start)
        else:
            yield rows.insert_column(0, _filled_lines(block)[LINE])


def json_keys(blocks: Iterable[Block]) -> list[str]:
    """Every key, in the order of first use. Bad lines are left for `json_rows` to blame."""
    keys: dict[str, object] = {}
    for block in blocks:
        for line in block.data.splitlines():
            with suppress(ValueError, TypeError, RecursionError):
                keys |= {**json.loads(line)}
    return list(keys)


def _first_fault(block: Block) -> tuple[int, str] | None:
    """Find the line, which Polars does not name."""
    for line, text in _filled_lines(block).iter_rows():
        if text.lstrip().startswith("["):
            return line, "starts a JSON array; save the table as JSON lines, one object a line"
        try:
            if not isinstance(json.loads(text, parse_constant=_refuse), dict):
                return line, "is not a JSON object"
        except json.JSONDecodeError as error:
            return line, f"is cut off or is not one whole JSON object (column {error.colno})"
        except (ValueError, RecursionError) as error:
            return line, str(error)
    return None


def _filled_lines(block: Block) -> pl.DataFrame:
    return numbered_lines(block).filter(pl.col("text").str.contains(r"[^ \t]"))


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"holds {constant}, which JSON does not allow; write null")
