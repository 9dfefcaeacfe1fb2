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
    _, body = first.cut(header.line + 1)
    for block, starts in _whole_rows(chain([body], blocks)):
        rows = _parse(block, starts, header)
        if rows is None:
            line, cause = _first_fault(block, header)
            # The lines above may hold an earlier fault of another kind.
            above = _parse(block.cut(line)[0], starts.filter(starts < line), header)
            if above is not None:
                yield above.select(LINE, *cells)
            raise InputError.at(path, line, cause)
        yield rows.select(LINE, *cells)


def _find_header(path: Path, block: Block, required: Sequence[str]) -> _Header:
    """The first line that names the required columns. A title may stand above it."""
    top = numbered_lines(block.cut(block.lines.start + MAX_TITLE_LINES)[0])
    lines = dict(top.with_columns(pl.col("text").str.head(csv.field_size_limit())).iter_rows())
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


def _whole_rows(blocks: Iterator[Block]) -> Iterator[tuple[Block, pl.Series]]:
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
        whole, rest = block.cut(starts[-1])
        yield whole, starts[:-1]
        if len(rest.data) > MAX_ROW_BYTES:
            break
    if rest.data:  # A quote is still open. With no row starting in it, this block cannot parse.
        yield rest, pl.Series(dtype=pl.Int64)


def _parse(block: Block, starts: pl.Series, header: _Header) -> pl.DataFrame | None:
    """Rows that are not blank, with their cells named by position. None if any is malformed."""
    # One spare column takes the empty cell after a trailing separator.
    names = [str(position) for position in range(len(header.names) + 1)]
    source = header.separator.join(names).encode() + b"\n" + block.data
    try:
        rows = pl.read_csv(source, separator=header.separator, infer_schema=False)
    except pl.exceptions.PolarsError:
        return None
    is_filled = rows.select((pl.all().str.strip_chars() != "").fill_null(False))
    if rows.height != len(starts) or is_filled[names[-1]].any():
        return None
    numbered = rows.with_columns(starts.cast(pl.UInt32).alias(LINE))
    return numbered.filter(is_filled.select(pl.any_horizontal(names)).to_series())


def _first_fault(block: Block, header: _Header) -> tuple[int, str]:
    """Find the line, which Polars does not name."""
    separator, width = re.escape(header.separator), len(header.names)
    in_quotes = '"(?:[^"]++|"")*+"'
    bare = f'(?!")(?:[^"\n{separator}]++|"[^"\n{separator}]*+")*+'
    cell = re.compile(f"({in_quotes}|{bare})([\n{separator}])")
    text, position, line = block.data.decode(), 0, block.lines.start
    row: list[str] = []
    while match := cell.match(text, position):
        row.append(match[1])
        position = match.end()
        if match[2] == "\n":
            if len(row) > width + 1 or "".join(row[width:]).strip('" '):
                return line, f"has {len(row)} cells, but the header has {width}"
            line += 1 + "".join(row).count("\n")
            row = []
    return line, "has a stray quote, or one that is never closed"
