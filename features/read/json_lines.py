"""Tables saved as one JSON object a line, or as one array of them."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import polars as pl

from features.errors import InputError
from features.read.lines import LINE, blame, numbered_lines
from features.read.text import Block, read_text

ARRAY_ROWS = 20_000

_TOO_DEEP = "is nested too deeply to be a row of a table"


def json_rows(
    path: Path, blocks: Iterable[Block], columns: Sequence[str]
) -> Iterator[pl.DataFrame]:
    # A field declared as text arrives as its JSON whatever its shape, which covers every vintage.
    schema = dict.fromkeys(columns, pl.String)
    for block in blocks:
        if (rows := _parsed(block, schema)) is None:
            line, cause = _first_fault(block, schema)
            # The lines above may hold an earlier fault of another kind.
            yield from json_rows(path, block.cut(line)[:1], columns)
            raise blame(path, line, cause)
        if block.lines.start == 1 and rows.height == 1 and _holds_columns(block):
            cause = (
                "is one object of columns, as pandas' to_json writes by default; save it as JSON "
                'lines, with orient="records", lines=True'
            )
            raise InputError.at(path, None, cause)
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


def array_blocks(path: Path) -> Iterator[Block]:
    """One JSON array, as if it had a line for each record."""
    try:
        records = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        cause = f"is cut off or is not one whole JSON array (column {error.colno})"
        raise InputError.at(path, error.lineno, cause) from error
    except RecursionError as error:
        raise InputError.at(path, None, _TOO_DEEP) from error
    for start in range(0, len(records), ARRAY_ROWS):
        lines = [json.dumps(record) + "\n" for record in records[start : start + ARRAY_ROWS]]
        yield Block("".join(lines).encode(), range(start + 1, start + len(lines) + 1))


def _parsed(block: Block, schema: dict[str, Any]) -> pl.DataFrame | None:
    try:
        return pl.read_ndjson(block.data, schema=schema)
    except pl.exceptions.ComputeError:
        return None


def _holds_columns(block: Block) -> bool:
    return all(isinstance(value, dict) for value in json.loads(block.data).values() or [None])


def _first_fault(block: Block, schema: dict[str, Any]) -> tuple[int, str]:
    """Polars does not name the line, so ask it by halves."""

    def fails(line: int) -> bool:
        return _parsed(block.cut(line + 1)[0], schema) is None

    line = block.lines[bisect_left(block.lines, True, key=fails)]
    text = block.cut(line)[1].data.split(b"\n", 1)[0]
    try:
        if not isinstance(json.loads(text, parse_constant=_refuse), dict):
            return line, "is not a JSON object"
    except json.JSONDecodeError as error:
        return line, f"is cut off or is not one whole JSON object (column {error.colno})"
    except ValueError as error:
        return line, str(error)
    except RecursionError:
        return line, _TOO_DEEP
    return line, "holds a bad escape, such as half of a \\u pair, or a number that is too large"


def _filled_lines(block: Block) -> pl.DataFrame:
    return numbered_lines(block).filter(pl.col("text").str.contains(r"[^ \t]"))


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"holds {constant}, which JSON does not allow; write null")
