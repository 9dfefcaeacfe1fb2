"""Turn the text of cells into checked values."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from features.read.lines import Blame, by_line, quoted

# Ways to write "no value" in an optional cell.
MISSING = ["", "None", "null", "NULL", "NaN", "nan", "NA", "N/A", "n/a"]
# What a spreadsheet leaves in place of a value, as a pattern.
SPREADSHEET_ERRORS = r"#NAME\?|#REF!|#VALUE!|#N/A"

TIME_FORMATS = (
    "%Y-%m-%d",
    "%Y-%m-%d %H:%M:%S",
    "%Y-%m-%d %H:%M:%S%.f",
    "%Y-%m-%dT%H:%M:%S%.f",
    "%Y-%m-%d %H:%M:%S%.f%#z",
    "%Y-%m-%dT%H:%M:%S%.f%#z",
    "%Y-%m-%d %H:%M",
    "%Y-%m-%dT%H:%M",
    "%Y-%m-%d %H:%M%#z",
    "%Y-%m-%dT%H:%M%#z",
    "%Y/%m/%d",
    "%Y/%m/%d %H:%M",
    "%Y/%m/%d %H:%M:%S",
)


@dataclass(frozen=True)
class Kind:
    """A kind of value. `parse` gives null for text that is not `expected`."""

    expected: str
    parse: Callable[[pl.Series], pl.Series]


def checked(
    sources: Mapping[str, tuple[pl.Series, Kind]], blame: Blame, optional: Collection[str] = ()
) -> pl.DataFrame:
    """Each column parsed as its kind, or the error for the first row where that fails."""
    values, faults = {}, []
    for name, (cells, kind) in sources.items():
        if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary, pl.Duration):
            raise blame(0, f"{cells.name} is a {cells.dtype}, but must be {kind.expected}")
        values[name] = kind.parse(cells)
        is_bad = values[name].is_null()
        if name in optional:
            is_bad &= ~cells.is_in(MISSING).fill_null(True)
        if is_bad.any():
            row = is_bad.arg_true()[0]
            cell = quoted(None if cells[row] is None else str(cells[row]))
            faults.append((row, f"{cells.name} is {cell}, but must be {kind.expected}"))
    if faults:
        raise blame(*min(faults, key=lambda fault: fault[0]))
    return pl.DataFrame(values)


def convert(
    path: Path, rows: pl.DataFrame, kinds: Mapping[str, Kind], required: Collection[str] = ()
) -> pl.DataFrame:
    """A file's rows, with values in place of the text of these columns."""
    sources = {name: (rows[name].str.strip_chars(), kind) for name, kind in kinds.items()}
    return rows.with_columns(checked(sources, by_line(path, rows), kinds.keys() - required))


def only(values: pl.Series, is_valid: pl.Series) -> pl.Series:
    return pl.select(pl.when(is_valid).then(values)).to_series()


def fill_dates(time: pl.Series, text: pl.Series, formats: Sequence[str]) -> pl.Series:
    """`time`, with its nulls read from the text by the first format that fits."""
    for time_format in formats:
        if time.null_count() == text.null_count():
            break
        parsed = text.str.to_datetime(time_format, time_unit="ms", strict=False)
        time = time.fill_null(parsed.dt.replace_time_zone(None))
    return time
