"""Tables saved as CSV, with any usual separator."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from pathlib import Path

import polars as pl

from features.errors import InputError
from features.read.header import Header
from features.read.lines import LINE, numbered_lines
from features.read.text import Block

MAX_ROW_BYTES = 8 << 20

# Polars takes a separator of one byte, so this control character stands in for a longer one.
_STAND_IN = "\x1f"


def csv_rows(
    path: Path, blocks: Iterator[Block], header: Header, positions: Mapping[str, int]
) -> Iterator[pl.DataFrame]:
    """Blocks of the columns at these positions."""
    cells = [pl.col(str(position)).alias(name) for name, position in positions.items()]
    body = (block.cut(max(header.line + 1, block.lines.start))[1] for block in blocks)
    for block, starts in _whole_rows((block for block in body if block.lines), header):
        rows = _parse(block, starts, header)
        if rows is None:
            good = _good_rows(block, starts, header)
            line = starts[good] if len(starts) else block.lines.start
            above, rest = block.cut(line)
            # The lines above may hold an earlier fault of another kind.
            if (rows := _parse(above, starts[:good], header)) is not None:
                yield rows.select(LINE, *cells)
            row = rest.cut(starts[good + 1])[0] if good + 1 < len(starts) else rest
            raise InputError.at(path, line, _cause(row, header))
        yield rows.select(LINE, *cells)


def _whole_rows(blocks: Iterator[Block], header: Header) -> Iterator[tuple[Block, pl.Series]]:
    """Recut the blocks so that none ends inside quotes, and give the line where each row starts."""
    rest = Block(b"", range(0))
    for block in blocks:
        if rest.data:
            block = Block(rest.data + block.data, range(rest.lines.start, block.lines.stop))
        if not header.has_quoting or b'"' not in block.data:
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


def _parse(block: Block, starts: pl.Series, header: Header) -> pl.DataFrame | None:
    """Rows that are not blank, with their cells named by position. None if any is malformed."""
    # One spare column takes the empty cell after a trailing separator.
    names = [str(position) for position in range(len(header.names) + 1)]
    rows = _read_csv(header.separator.join(names).encode() + b"\n" + block.data, header)
    if rows is None:
        return None
    is_filled = rows.select((pl.all().str.strip_chars() != "").fill_null(False))
    if rows.height != len(starts) or is_filled[names[-1]].any():
        return None
    if 0 < len(starts) < len(block.lines) and not _opens_cells(block, starts, header):
        return None
    numbered = rows.with_columns(starts.cast(pl.UInt32).alias(LINE))
    return numbered.filter(is_filled.select(pl.any_horizontal(names)).to_series())


def _opens_cells(block: Block, starts: pl.Series, header: Header) -> bool:
    """Whether each row that runs on does so inside a quoted cell. Two stray quotes pair up too."""
    runs_on = starts.diff().shift(-1).fill_null(block.lines.stop - starts[-1]) > 1
    lines = numbered_lines(block)["text"].gather(starts.filter(runs_on) - block.lines.start)
    mark, inside = f"\\x{ord(header.separator):02x}", '"(?:[^"]|"")*'
    return bool(lines.str.contains(f'^(?:(?:{inside}"|[^"{mark}]*){mark})*{inside}$').all())


def _read_csv(data: bytes, header: Header, has_header: bool = True) -> pl.DataFrame | None:
    separator, quote = header.separator, '"' if header.has_quoting else None
    if not header.has_quoting:
        data, separator = data.replace(separator.encode(), _STAND_IN.encode()), _STAND_IN
    try:
        return pl.read_csv(
            data, has_header=has_header, separator=separator, quote_char=quote, infer_schema=False
        )
    except pl.exceptions.PolarsError:
        return None


def _good_rows(block: Block, starts: pl.Series, header: Header) -> int:
    """How many rows precede the first malformed one. Polars does not say, so ask it by halves."""

    def fails(rows: int) -> bool:
        return _parse(block.cut(starts[rows])[0], starts[:rows], header) is None

    return bisect_left(range(1, len(starts)), True, key=fails)


def _cause(row: Block, header: Header) -> str:
    alone = _read_csv(row.data, header, has_header=False)
    if alone is not None and alone.height == 1 and alone.width > len(header.names):
        return f"has {alone.width} cells, but the header has {len(header.names)}"
    if b'\\"' in row.data:
        return 'has a quote written \\", as Spark does; CSV wants "", so set its escape option to "'
    return "has a stray quote, or one that is never closed"
