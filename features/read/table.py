"""Any table as blocks of rows whose cells are still text, whatever its format."""

import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate, chain, dropwhile, islice
from pathlib import Path
from typing import Self

import polars as pl

from features.errors import InputError
from features.read.delimited import csv_rows
from features.read.files import Block, open_bytes, parts_of, text_blocks
from features.read.header import Header, find_header, given_header, locate_columns, plain_name
from features.read.json_lines import array_blocks, json_keys, json_rows
from features.read.lines import LINE, LINES_A_PART, is_json_array, is_parquet
from features.read.parquet import parquet_columns, parquet_height, parquet_rows

MAX_ROWS = 20_000_000

_JSON_START = re.compile(rb"\s*\{")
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
        first = _parts(path)[0]
        if is_parquet(first):
            return cls(path, [plain_name(n, at) for at, n in enumerate(parquet_columns(first))])
        top = next(_text(first, encoding, _TOP_CHARACTERS))
        if _is_json(first, top):
            if not (keys := json_keys([top])):
                list(json_rows(first, [top], ["any"]))  # Raises the reason.
            return cls(path, keys, None, encoding)
        if names:
            header = given_header(first, top, names, separator)
        else:
            header = find_header(first, top, likely, separator=separator)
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
        parts = parts_of(self.path)
        if self.header or is_parquet(parts[0]):
            return self
        text = chain.from_iterable(_text(part, self.encoding) for part in parts)
        return replace(self, columns=json_keys(islice(text, blocks)))

    def blocks(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """At least one block, with LINE and these columns."""
        if twice := [name for name in columns if self.columns.count(name) > 1]:
            line = self.header and self.header.line
            raise InputError.at(self.path, line or None, f"has two columns named {twice[0]}")
        positions = {name: self.columns.index(name) for name in columns}
        return _blocks(self.path, partial(self._rows, positions), list(positions))

    def _rows(self, positions: Mapping[str, int], part: Path) -> Iterator[pl.DataFrame]:
        if is_parquet(part):
            return parquet_rows(part, positions)
        if not self.header:
            return json_rows(part, _text(part, self.encoding), list(positions))
        if part != self.path and self.header.line:
            own = TableFile.open(part, self.columns, self.header.separator, self.encoding)
            if own.header != self.header:
                raise InputError.at(part, 1, "must have the header of the first part")
        return csv_rows(part, text_blocks(part, self.encoding), self.header, positions)


def too_long(place: Path | str) -> InputError:
    return InputError(f"{place}: has more than {MAX_ROWS:,} rows, which is the limit")


def read_blocks(
    path: Path, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[pl.DataFrame]:
    """At least one block, with LINE and each column named. An absent optional column is null."""
    columns = [*required, *optional]
    return _blocks(path, partial(_rows, required, columns), columns)


def require_few_rows(path: Path, key: str) -> None:
    """Count before keeping anything. Counting line ends is quick, and clears nearly every file."""

    def line_ends(part: Path) -> Iterator[int]:
        if is_parquet(part):
            yield parquet_height(part)
            return
        with open_bytes(part) as stream:
            yield from (chunk.count(b"\n") for chunk in iter(lambda: stream.read(1 << 20), b""))

    counts = accumulate(chain.from_iterable(map(line_ends, parts_of(path))))
    if any(count >= MAX_ROWS for count in counts):
        deque(read_blocks(path, [key]), maxlen=0)


def _parts(path: Path) -> list[Path]:
    if not (parts := parts_of(path)):
        raise InputError.at(path, None, "is a folder, and holds no part files of a table")
    return parts


def _blocks(
    path: Path, read: Callable[[Path], Iterable[pl.DataFrame]], columns: Sequence[str]
) -> Iterator[pl.DataFrame]:
    empty = pl.DataFrame(schema={LINE: pl.Int64, **dict.fromkeys(columns, pl.String)})
    total, rows = 0, None
    for number, part in enumerate(_parts(path)):
        for rows in read(part):
            if (total := total + rows.height) > MAX_ROWS:
                raise too_long(path)
            lines = rows[LINE].cast(pl.Int64) + number * LINES_A_PART
            yield pl.concat([empty, rows.with_columns(lines)], how="diagonal")
    if rows is None:
        yield empty


def _rows(required: Sequence[str], columns: Sequence[str], path: Path) -> Iterator[pl.DataFrame]:
    if is_parquet(path):
        positions = locate_columns(path, None, parquet_columns(path), columns)
        if missing := [name for name in required if name not in positions]:
            raise InputError.at(path, None, f"has no column named {', '.join(missing)}")
        yield from parquet_rows(path, positions)
        return
    rest = _text(path)
    blocks = chain([first := next(rest)], rest)
    if _is_json(path, first):
        yield from json_rows(path, blocks, columns)
    else:
        header = find_header(path, first, required, required)
        positions = locate_columns(path, header.line, header.names, columns)
        yield from csv_rows(path, blocks, header, positions)


def _text(path: Path, encoding: str | None = None, size: int = 0) -> Iterator[Block]:
    """At least one block, the first of which is not blank."""
    blocks = array_blocks(path) if is_json_array(path) else text_blocks(path, encoding, size)
    filled = dropwhile(lambda block: block.data.isspace(), blocks)
    if (first := next(filled, None)) is None:
        raise InputError.at(path, None, "is empty")
    return chain([first], filled)


def _is_json(path: Path, top: Block) -> bool:
    """The content has a say in the format, as names such as `reviews.txt` do not tell."""
    is_named = path.suffix.lower() in (".json", ".jsonl", ".ndjson")
    return is_named or bool(_JSON_START.match(top.data))
