"""Any table as blocks of rows whose cells are still text, whatever its format."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile
from pathlib import Path

import polars as pl

from features.read.delimited import csv_rows
from features.read.files import text_blocks
from features.read.json_lines import json_rows
from features.read.lines import LINE, is_parquet
from features.read.parquet import parquet_rows

_JSON_START = re.compile(rb"\s*(\{|\[\s*[{\]])")


def read_blocks(
    path: Path, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[pl.DataFrame]:
    """At least one block, with `line` and each column named. An absent optional column is null."""
    columns = [*required, *optional]
    empty = pl.DataFrame(schema={LINE: pl.UInt32, **dict.fromkeys(columns, pl.String)})
    rows = None
    for rows in _rows(path, required, columns):
        yield pl.concat([empty, rows], how="diagonal")
    if rows is None:
        yield empty


def _rows(path: Path, required: Sequence[str], columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    """The content has a say in the format, as names such as `reviews.txt` do not tell."""
    if is_parquet(path):
        yield from parquet_rows(path, required, columns)
        return
    rest = dropwhile(lambda block: block.data.isspace(), text_blocks(path))
    if (first := next(rest, None)) is None:
        return
    blocks = chain([first], rest)
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson") or _JSON_START.match(first.data):
        yield from json_rows(path, blocks, columns)
    else:
        yield from csv_rows(path, blocks, required, columns)
