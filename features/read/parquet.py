"""Tables saved as Parquet, turned into the text that the other formats give."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from features.errors import InputError
from features.read.delimited import locate_columns
from features.read.files import open_bytes
from features.read.lines import LINE

BLOCK_ROWS = 100_000


def parquet_rows(
    path: Path, required: Sequence[str] = (), columns: Sequence[str] | None = None
) -> Iterator[pl.DataFrame]:
    """Blocks of the given columns, or of all."""
    with open_bytes(path) as stream:
        is_plain = path.suffix.lower() == ".parquet"
        table = pl.scan_parquet(path if is_plain else stream.read(), glob=False)
        schema = table.collect_schema()
        names = schema.names()
        positions = locate_columns(path, None, names, columns or names)
        if missing := [name for name in required if name not in positions]:
            raise InputError.at(path, None, f"has no column named {', '.join(missing)}")
        cells = {name: _as_text(names[at], schema[names[at]]) for name, at in positions.items()}
        rows = table.select(**cells).with_row_index(LINE, offset=1)
        yield from rows.collect_batches(chunk_size=BLOCK_ROWS)


def _as_text(name: str, dtype: pl.DataType) -> pl.Expr:
    column = pl.col(name)
    if dtype.is_nested():
        # Only structs can be encoded, so wrap the value in one and cut the wrapping off.
        wrapped = pl.struct(column.alias("x")).struct.json_encode()
        as_json = wrapped.str.strip_prefix('{"x":').str.strip_suffix("}")
        return pl.when(column.is_not_null()).then(as_json)
    return (column.fill_nan(None) if dtype.is_float() else column).cast(pl.String)
