"""Any table as blocks of rows whose cells are still text, whatever its format."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import Self

import polars as pl

from features.errors import InputError
from features.read.delimited import csv_rows
from features.read.files import Block, text_blocks
from features.read.header import Header, find_header, given_header, locate_columns, plain_name
from features.read.json_lines import json_keys, json_rows
from features.read.lines import LINE, is_parquet
from features.read.parquet import parquet_columns, parquet_rows

MAX_ROWS = 20_000_000

_JSON_START = re.compile(rb"\s*(\{|\[\s*[{\]])")
_TOP_CHARACTERS = 1 << 16
_TOP_ROWS = 1000


@dataclass(frozen=True)
class TableFile:
    """A table whose columns are not known beforehand. Only CSV has a `header`."""

    path: Path
    columns: Sequence[str]
    header: Header | None = None
    encoding: str | None = None

    @classmethod
    def open(
        cls,
        path: Path,
        likely: Collection[str] = (),
        separator: str | None = None,
        encoding: str | None = None,
        names: Sequence[str] | None = None,
    ) -> Self:
        """Read only the top. `likely` names tell the header from a title; `names` replace it."""
        if is_parquet(path):
            return cls(path, [plain_name(n, at) for at, n in enumerate(parquet_columns(path))])
        top = next(_filled(text_blocks(path, encoding, _TOP_CHARACTERS)), None)
        if top is None:
            raise InputError.at(path, None, "is empty")
        if _is_json(path, top):
            if not (keys := json_keys([top])):
                list(json_rows(path, [top], ["any"]))  # Raises the reason.
            return cls(path, keys, None, encoding)
        if names:
            header = given_header(path, top, names, separator)
        else:
            header = find_header(path, top, likely, separator=separator)
        cells = [name.strip().strip('"') for name in header.names]
        while cells and not cells[-1]:
            cells.pop()
        columns = [plain_name(name, at) for at, name in enumerate(cells)]
        return cls(path, columns, header, encoding)

    @cached_property
    def last_cells(self) -> pl.Series:
        """The top of the last column."""
        last = self.columns[-1]
        return next(self.blocks([last]))[last].head(_TOP_ROWS)

    def with_late_keys(self, blocks: int | None = None) -> Self:
        """With the columns that JSON first names below its top, in all or so many `blocks`."""
        if self.header or is_parquet(self.path):
            return self
        return replace(
            self, columns=json_keys(islice(text_blocks(self.path, self.encoding), blocks))
        )

    def blocks(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """At least one block, with LINE and these columns."""
        if twice := [name for name in columns if self.columns.count(name) > 1]:
            line = self.header and self.header.line
            raise InputError.at(self.path, line or None, f"has two columns named {twice[0]}")
        positions = {name: self.columns.index(name) for name in columns}
        text = text_blocks(self.path, self.encoding)
        if self.header:
            blocks = csv_rows(self.path, text, self.header, positions)
        elif is_parquet(self.path):
            blocks = parquet_rows(self.path, positions)
        else:
            blocks = json_rows(self.path, _filled(text), list(positions))
        total = 0
        for rows in _completed(blocks, list(positions)):
            if (total := total + rows.height) > MAX_ROWS:
                raise too_long(self.path)
            yield rows


def too_long(place: Path | str) -> InputError:
    return InputError(f"{place}: has more than {MAX_ROWS:,} rows, which is the limit")


def read_blocks(
    path: Path, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[pl.DataFrame]:
    """At least one block, with LINE and each column named. An absent optional column is null."""
    columns = [*required, *optional]
    return _completed(_rows(path, required, columns), columns)


def _completed(blocks: Iterable[pl.DataFrame], columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    empty = pl.DataFrame(schema={LINE: pl.UInt32, **dict.fromkeys(columns, pl.String)})
    rows = None
    for rows in blocks:
        yield pl.concat([empty, rows], how="diagonal")
    if rows is None:
        yield empty


def _rows(path: Path, required: Sequence[str], columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    if is_parquet(path):
        positions = locate_columns(path, None, parquet_columns(path), columns)
        if missing := [name for name in required if name not in positions]:
            raise InputError.at(path, None, f"has no column named {', '.join(missing)}")
        yield from parquet_rows(path, positions)
        return
    rest = _filled(text_blocks(path))
    if (first := next(rest, None)) is None:
        return
    blocks = chain([first], rest)
    if _is_json(path, first):
        yield from json_rows(path, blocks, columns)
    else:
        header = find_header(path, first, required, required)
        positions = locate_columns(path, header.line, header.names, columns)
        yield from csv_rows(path, blocks, header, positions)


def _filled(blocks: Iterator[Block]) -> Iterator[Block]:
    return dropwhile(lambda block: block.data.isspace(), blocks)


def _is_json(path: Path, top: Block) -> bool:
    """The content has a say in the format, as names such as `reviews.txt` do not tell."""
    is_named = path.suffix.lower() in (".json", ".jsonl", ".ndjson")
    return is_named or bool(_JSON_START.match(top.data))
