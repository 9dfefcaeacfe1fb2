"""Tables saved as Parquet, turned into the text that the other formats give."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from features.read.files import open_bytes
from features.read.lines import LINE

BLOCK_ROWS = 100_000


def parquet_columns(path: Path) -> list[str]:
    with _scan(path) as table:
        return table.collect_schema().names()


def parquet_height(path: Path) -> int:
    with _scan(path) as table:
        return table.select(pl.len()).collect().item()


def parquet_rows(path: Path, positions: Mapping[str, int] | None = None) -> Iterator[pl.DataFrame]:
    """Blocks of the columns at these positions, or of all."""
    with _scan(path) as table:
        schema = table.collect_schema()
        positions = positions or {name: at for at, name in enumerate(schema)}
        cells = {name: as_text(pl.nth(at), schema.dtypes()[at]) for name, at in positions.items()}
        rows = table.select(**cells).with_row_index(LINE, offset=1)
        yield from rows.collect_batches(chunk_size=BLOCK_ROWS)


@contextmanager
def _scan(path: Path) -> Iterator[pl.LazyFrame]:
    with open_bytes(path) as stream:
        is_plain = path.suffix.lower() == ".parquet"
        yield pl.scan_parquet(path if is_plain else stream.read(), glob=False)


def as_text(column: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    """A typed column as a CSV file would spell it."""
    if dtype.is_nested():
        # Only structs can be encoded, so wrap the value in one and cut the wrapping off.
        wrapped = pl.struct(column.alias("x")).struct.json_encode()
        as_json = wrapped.str.strip_prefix('{"x":').str.strip_suffix("}")
        return pl.when(column.is_not_null()).then(as_json)
    return (column.fill_nan(None) if dtype.is_float() else column).cast(pl.String)
