"""Any table as blocks of rows whose cells are still text, whatever its format."""

import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, dropwhile, islice
from pathlib import Path
from typing import Self

import polars as pl

from features.errors import InputError
from features.read.delimited import csv_rows
from features.read.files import open_bytes
from features.read.finding import parts_of
from features.read.header import Header, alike, find_header, given_header, plain_name
from features.read.json_lines import array_blocks, json_keys, json_rows
from features.read.lines import LINE, LINES_A_PART, is_json_array, is_parquet, quoted
from features.read.parquet import parquet_columns, parquet_height, parquet_rows
from features.read.text import Block, text_blocks

MAX_ROWS = 20_000_000

_JSON_START = re.compile(rb"\s*\{")
_TOP_CHARACTERS = 1 << 16
_TOP_ROWS = 1000


@dataclass(frozen=True)
class TableFile:
    """Only CSV has a `header`. The `columns` of JSON are those that its top names."""

    path: Path
    columns: Sequence[str]
    header: Header | None = None
    encoding: str | None = None
    is_json: bool = False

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
        if not (parts := parts_of(path)):
            raise InputError.at(path, None, "is a folder, and holds no part files of a table")
        if is_parquet(first := parts[0]):
            return cls(path, [plain_name(n, at) for at, n in enumerate(parquet_columns(first))])
        top = next(_text(first, encoding, _TOP_CHARACTERS))
        # The content has a say in the format, as names such as `reviews.txt` do not tell.
        if first.suffix.lower() in (".json", ".jsonl", ".ndjson") or _JSON_START.match(top.data):
            if not (keys := json_keys([top])):
                list(json_rows(first, [top], ["any"]))  # Raises the reason.
            return cls(path, keys, None, encoding, is_json=True)
        if names:
            header = given_header(first, top, names, separator)
        else:
            header = find_header(first, top, likely, separator)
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
        if not self.is_json:
            return self
        text = chain.from_iterable(_text(part, self.encoding) for part in parts_of(self.path))
        return replace(self, columns=json_keys(islice(text, blocks)))

    def spellings(self, wanted: Iterable[str]) -> dict[str, str]:
        """The file's own name for each of these columns that it has."""
        return {
            name: own for name in wanted if (own := self._only(name, alike(name, self.columns)))
        }

    def blocks(self, columns: Iterable[str]) -> Iterator[pl.DataFrame]:
        """At least one block, with LINE and these columns."""
        columns, total, rows = list(dict.fromkeys(columns)), 0, None
        for number, part in enumerate(parts_of(self.path)):
            for rows in self._part(part, columns)._rows(columns):
                if (total := total + rows.height) > MAX_ROWS:
                    raise too_long(self.path)
                yield rows.with_columns(pl.col(LINE).cast(pl.Int64) + number * LINES_A_PART)
        if rows is None:
            yield pl.DataFrame(schema={LINE: pl.Int64, **dict.fromkeys(columns, pl.String)})

    def fault(self, cause: str) -> InputError:
        """Blames the header."""
        return InputError.at(self.path, (self.header and self.header.line) or None, cause)

    def _only(self, name: str, found: list[str]) -> str | None:
        if len(found) > 1:
            raise self.fault(f"has two columns named {name}")
        return found[0] if found else None

    def _part(self, path: Path, columns: Sequence[str]) -> Self:
        """A part that names its columns may have them in an order of its own."""
        if path == self.path or self.is_json or (self.header and not self.header.line):
            return replace(self, path=path)
        separator = self.header.separator if self.header else None
        part = self.open(path, self.columns, separator, self.encoding)
        if missing := [name for name in columns if name not in part.columns]:
            raise part.fault(f"has no column {missing[0]}, as the first part has")
        return part

    def _rows(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        if self.is_json:
            return json_rows(self.path, _text(self.path, self.encoding), columns)
        for name in columns:
            self._only(name, [own for own in self.columns if own == name])
        positions = {name: self.columns.index(name) for name in columns}
        if not self.header:
            return parquet_rows(self.path, positions)
        return csv_rows(self.path, text_blocks(self.path, self.encoding), self.header, positions)


def too_long(place: Path | str) -> InputError:
    return InputError(f"{place}: has more than {MAX_ROWS:,} rows, which is the limit")


def read_blocks(
    path: Path, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[pl.DataFrame]:
    """At least one block, with LINE and each column named. An absent optional column is null."""
    file, wanted = TableFile.open(path, required), [*required, *optional]
    # JSON may first name a column on any line.
    spelt = dict(zip(wanted, wanted, strict=True)) if file.is_json else file.spellings(wanted)
    if missing := [name for name in required if name not in spelt]:
        found = quoted(",".join(file.columns))
        raise file.fault(f"needs a header that names {', '.join(missing)}, but has {found}")
    cells = {n: pl.col(spelt[n]) if n in spelt else pl.lit(None, pl.String) for n in wanted}
    return (rows.select(LINE, **cells) for rows in file.blocks(spelt.values()))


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


def _text(path: Path, encoding: str | None = None, size: int = 0) -> Iterator[Block]:
    """At least one block, the first of which is not blank."""
    blocks = array_blocks(path) if is_json_array(path) else text_blocks(path, encoding, size)
    filled = dropwhile(lambda block: block.data.isspace(), blocks)
    if (first := next(filled, None)) is None:
        raise InputError.at(path, None, "is empty")
    return chain([first], filled)
