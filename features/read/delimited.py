"""Tables saved as CSV, with any usual separator."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import polars as pl

from features.errors import InputError
from features.read.files import Block
from features.read.lines import LINE, numbered_lines, quoted

SEPARATORS = ",;\t| "
MAX_TITLE_LINES = 50
MAX_ROW_BYTES = 8 << 20


@dataclass(frozen=True)
class _Header:
    line: int
    separator: str
    names: list[str]


def column_key(name: str) -> str:
    """What `user_id`, ` User ID` and `userId` have in common."""
    return re.sub(r"[\W_]", "", name).lower()


def locate_columns(
    path: Path, line: int | None, names: Sequence[str], wanted: Sequence[str]
) -> dict[str, int]:
    """The position among `names` of each wanted column that is there."""
    keys = [column_key(name) for name in names]
    for column in wanted:
        if keys.count(column_key(column)) > 1:
            raise InputError.at(path, line, f"has two columns named {column}")
    return {column: keys.index(key) for column in wanted if (key := column_key(column)) in keys}


def csv_rows(
    path: Path, blocks: Iterator[Block], required: Sequence[str], columns: Sequence[str]
) -> Iterator[pl.DataFrame]:
    first = next(blocks)
    header = _find_header(path, first, required)
    positions = locate_columns(path, header.line, header.names, columns)
    cells = [pl.col(str(position)).alias(name) for name, position in positions.items()]
    skipped = header.line - first.lines.start + 1
    body = Block(first.data.split(b"\n", skipped)[-1], first.lines[skipped:])
    for block, starts in _whole_rows(path, chain([body], blocks), header):
        yield _parse(path, block, starts, header).select(LINE, *cells)


def _find_header(path: Path, block: Block, required: Sequence[str]) -> _Header:
    """The first line that names the required columns. A title may stand above it."""
    top = block.data.split(b"\n", MAX_TITLE_LINES)[:-1]
    lines = dict(
        zip(block.lines, (text[:10_000].decode(errors="ignore") for text in top), strict=False)
    )
    candidates = [
        _Header(line, separator, next(csv.reader([text], delimiter=separator)))
        for line, text in lines.items()
        if text.strip()
        for separator in SEPARATORS
    ]

    def lacking(candidate: _Header) -> list[str]:
        keys = set(map(column_key, candidate.names))
        return [name for name in required if column_key(name) not in keys]

    header = min(candidates, key=lambda each: len(lacking(each)), default=_Header(1, ",", []))
    if missing := lacking(header):
        found = quoted(lines[header.line])
        cause = f"needs a header that names {', '.join(missing)}, but the line is {found}"
        raise InputError.at(path, header.line, cause)
    for above in candidates:
        is_above = above.line < header.line and above.separator == header.separator != " "
        if is_above and _looks_like_a_row(above.names, header):
            raise InputError.at(
                path, above.line, f"is a row above the header of line {header.line}"
            )
    return header


def _looks_like_a_row(cells: Sequence[str], header: _Header) -> bool:
    return len(cells) == len(header.names) > 1 and all(re.fullmatch(r"\S+", cell) for cell in cells)


def _whole_rows(
    path: Path, blocks: Iterator[Block], header: _Header
) -> Iterator[tuple[Block, pl.Series]]:
    """Recut the blocks so that none ends inside quotes, and give the line where each row starts."""
    rest = Block(b"", range(0))
    for block in blocks:
        if rest.data:
            block = Block(rest.data + block.data, range(rest.lines.start, block.lines.stop))
        if b'"' not in block.data:
            yield block, pl.int_range(block.lines.start, block.lines.stop, eager=True)
            continue
        is_closed = pl.col("text").str.count_matches('"', literal=True).cum_sum() % 2 == 0
        ends = numbered_lines(block).filter(is_closed)[LINE].cast(pl.Int64)
        starts = pl.concat([pl.Series([block.lines.start]), ends + 1])
        whole = starts[-1] - block.lines.start
        data = block.data.rsplit(b"\n", len(block.lines) - whole + 1)[0] + b"\n" if whole else b""
        yield Block(data, block.lines[:whole]), starts[:-1]
        rest = Block(block.data[len(data) :], block.lines[whole:])
        if len(rest.data) > MAX_ROW_BYTES:
            break
    if rest.data:
        raise _first_fault(path, rest, header)


def _parse(path: Path, block: Block, starts: pl.Series, header: _Header) -> pl.DataFrame:
    """Rows that are not blank, with their cells named by position."""
    # One spare column takes the empty cell after a trailing separator.
    names = [str(position) for position in range(len(header.names) + 1)]
    try:
        rows = pl.read_csv(
            header.separator.join(names).encode() + b"\n" + block.data,
            separator=header.separator,
            infer_schema=False,
        ).insert_column(0, starts.cast(pl.UInt32).alias(LINE))
    except pl.exceptions.PolarsError as error:
        raise _first_fault(path, block, header) from error
    is_filled = (pl.col(names).str.strip_chars() != "").fill_null(False)
    filled = rows.select(is_filled)
    if filled[names[-1]].any():
        raise _first_fault(path, block, header)
    return rows.filter(filled.select(pl.any_horizontal(names)).to_series())


def _first_fault(path: Path, block: Block, header: _Header) -> InputError:
    """Find the line, which Polars does not name."""
    separator, width = re.escape(header.separator), len(header.names)
    cell = re.compile(rf'("(?:[^"]++|"")*+"|[^"\n{separator}]*+)([\n{separator}])')
    text, position, line = block.data.decode(), 0, block.lines.start
    row: list[str] = []
    while match := cell.match(text, position):
        row.append(match[1])
        position = match.end()
        if match[2] == "\n":
            if len(row) > width + 1 or "".join(row[width:]).strip('" '):
                return InputError.at(
                    path, line, f"has {len(row)} cells, but the header has {width}"
                )
            line += 1 + "".join(row).count("\n")
            row = []
    return InputError.at(path, line, "has a stray quote, or one that is never closed")
