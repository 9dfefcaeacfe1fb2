"""The kinds of value in Yelp's files."""

from datetime import datetime

import polars as pl

from features.read.cells import SPREADSHEET_ERRORS, TIME_FORMATS, Kind, fill_dates, only

# Narrow enough that a two-digit year cannot pass for a date, nor seconds or 20180529 for a count of
# milliseconds.
_EARLIEST, _LATEST, _LEAST_MILLISECONDS = datetime(1900, 1, 1), datetime(2200, 1, 1), 3e10


def _id(text: pl.Series) -> pl.Series:
    # A column's own name is the header of a second file, pasted below the first.
    is_unusable = text.str.contains(rf'[,"\x00-\x1f]|^({SPREADSHEET_ERRORS}|)$')
    return only(text, ~is_unusable & (text != text.name))


def number(low: float, high: float) -> Kind:
    def parse(text: pl.Series) -> pl.Series:
        # These numbers are below 1,000, so a comma can only be a decimal one.
        value = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        return only(value, value.is_between(low, high))

    return Kind(f"a number from {low:g} to {high:g}", parse)


def _count(text: pl.Series) -> pl.Series:
    value = text.cast(pl.Float64, strict=False)
    # Yelp's own files hold a few vote counts of -1.
    return only(value, (value == value.round()) & (value.abs() < 2**31))


def _flag(text: pl.Series) -> pl.Series:
    spellings = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False}
    return text.str.to_lowercase().replace_strict(spellings, default=None, return_dtype=pl.Boolean)


def _time(text: pl.Series) -> pl.Series:
    milliseconds = text.cast(pl.Float64, strict=False).cast(pl.Int64, strict=False)
    milliseconds = only(milliseconds, milliseconds > _LEAST_MILLISECONDS)
    time = fill_dates(milliseconds.cast(pl.Datetime("ms")), text, TIME_FORMATS)
    return only(time, time.is_between(_EARLIEST, _LATEST))


def _day(text: pl.Series) -> pl.Series:
    # Early releases give only the month in which a user joined.
    return _time(text.str.replace(r"^\d{4}-\d\d$", "${0}-01")).dt.epoch("d").cast(pl.Int32)


_A_DATE = "a real date, written 2018-05-29 or 2018-05-29 17:30:00 or as milliseconds since 1970"
ID = Kind("an id (no comma, quote, line break, spreadsheet error or repeated header)", _id)
# Yelp gives an average of 0 to a profile without ratings.
AVERAGE = number(0, 5)
COUNT = Kind("a whole number", _count)
FLAG = Kind("1, 0, true or false", _flag)
TIMESTAMP = Kind(_A_DATE, _time)
DATE = Kind(_A_DATE, _day)
LABEL = Kind("text", lambda text: only(text, text != ""))
