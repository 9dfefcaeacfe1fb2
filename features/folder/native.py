"""Columns of any library's frames and series, as Polars has them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from features.errors import InputError
from features.read.header import plain_name


class Frame:
    """Converts only the columns that are asked for. A pandas index counts as columns."""

    def __init__(self, frame: Any, place: str) -> None:
        if _is_pandas(frame) and hasattr(frame, "items"):
            frame = frame.to_frame() if frame.ndim == 1 else frame
            columns = {str(name): column for name, column in frame.items()}
            if len(columns) < frame.shape[1]:
                raise InputError(f"{place}: has two columns of one name")
            for level, name in enumerate(frame.index.names):
                if name is not None or not _counts_rows(frame.index):
                    key = "index" if name is None else str(name)
                    columns.setdefault(key, frame.index.get_level_values(level))
        elif isinstance(frame, Mapping):
            columns = {str(name): to_series(column) for name, column in frame.items()}
            if len(set(map(len, columns.values()))) > 1:
                raise InputError(f"{place}: its columns must all have one length")
        else:
            columns = _collected(frame, place).to_dict()
        self._columns = {plain_name(name, at): columns[name] for at, name in enumerate(columns)}

    @property
    def names(self) -> list[str]:
        return list(self._columns)

    def select(self, names: Sequence[str]) -> pl.DataFrame:
        return pl.DataFrame({name: to_series(self._columns[name]) for name in names})


def to_series(values: Any) -> pl.Series:
    """A scalar, a list, an array or any library's series."""
    if isinstance(values, pl.Series):
        return values
    if _is_pandas(values) and getattr(values, "ndim", 0) == 1:
        # Polars would ask for pyarrow to convert anything but plain NumPy columns.
        if values.dtype.kind == "M":
            return pl.Series(values.to_numpy("datetime64[ms]"))
        is_plain = isinstance(values.dtype, np.dtype) and values.dtype.kind != "O"
        values = (
            values.to_numpy() if is_plain else np.where(values.isna(), None, values.astype(object))
        )
    if hasattr(values, "__array__") or isinstance(values, str) or not isinstance(values, Iterable):
        values = np.atleast_1d(values)
        if values.ndim > 1:
            raise InputError(f"ids must be in one list, but have the shape {values.shape}")
        if values.dtype.kind != "O":
            return pl.Series(values)
    cells = [sorted(cell, key=str) if isinstance(cell, set) else cell for cell in values]
    try:
        return pl.Series(cells)
    except (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):  # Mixed types.
        return pl.Series([_spelt(cell) for cell in cells], dtype=pl.String)


def _spelt(cell: Any) -> str | None:
    if isinstance(cell, float | np.floating):
        return None if np.isnan(cell) else str(cell).removesuffix(".0")
    return None if cell is None else str(cell)


def _is_pandas(value: Any) -> bool:
    return any(kind.__module__.split(".")[0] == "pandas" for kind in type(value).__mro__)


def _counts_rows(index: Any) -> bool:
    return bool(index.dtype.kind == "i" and np.array_equal(index, np.arange(len(index))))


def _collected(frame: Any, place: str) -> pl.DataFrame:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.collect() if isinstance(frame, pl.LazyFrame) else frame
    import narwhals as nw  # Only other libraries' frames need it.

    wrapped = nw.from_native(frame, pass_through=True)
    if isinstance(wrapped, nw.LazyFrame):
        wrapped = wrapped.collect()
    if not isinstance(wrapped, nw.DataFrame):
        raise InputError(f"{place} must be a data frame, but is a {type(frame).__name__}")
    return wrapped.to_polars()
