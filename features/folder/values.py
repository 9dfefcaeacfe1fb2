"""Ids, ratings and times on any scale, from text or from typed columns."""

from typing import Final, TypeAlias

import polars as pl

from features.columns import ITEM_ID, RATING, TIME, USER_ID
from features.folder.roles import Roles, words
from features.read.cells import SPREADSHEET_ERRORS, TIME_FORMATS, Kind, checked, fill_dates, only
from features.read.lines import Blame

Bounds: TypeAlias = tuple[float, float] | None

COLUMNS: Final = {"user": USER_ID, "item": ITEM_ID, "rating": RATING, "time": TIME}

# 1970 and 2100, as a spreadsheet counts days.
_SPREADSHEET_DAYS = (25569, 73051)
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M:%S %p")
_DATE_FORMATS = (
    *TIME_FORMATS,
    "%Y-%m-%d %H:%M:%S%.f UTC",
    *(day + clock for day in ("%d-%b-%Y", "%d %B %Y", "%B %d, %Y") for clock in _CLOCKS),
    "%a %b %d %H:%M:%S %z %Y",
)


def id_text(values: pl.Series) -> pl.Series:
    """Ids as text, null where there is none. pandas turns the id 1 into 1.0, so that is undone."""
    if values.dtype.is_integer():
        return values.cast(pl.String)
    if values.dtype.is_float():
        whole = only(values, values == values.round()).cast(pl.Int64, strict=False)
        return whole.cast(pl.String).fill_null(values.fill_nan(None).cast(pl.String))
    text = values.cast(pl.String).str.strip_chars()
    if text.str.ends_with(".0").all() and text.str.contains(r"^-?\d+\.0$").all():
        return text.str.strip_suffix(".0")
    is_unusable = text.str.contains(rf"[\x00-\x1f]|^({SPREADSHEET_ERRORS}|```|)$")
    return only(text, ~is_unusable) if is_unusable.any() else text


def numbers(values: pl.Series) -> pl.Series:
    """Finite numbers, with a decimal point or comma. Anything else is null."""
    if not values.dtype.is_numeric():
        values = values.cast(pl.String)
        if values.cast(pl.Float64, strict=False).null_count() > values.null_count():
            values = values.str.strip_chars().str.replace(",", ".", literal=True)
    parsed = values.cast(pl.Float64, strict=False)
    return only(parsed, parsed.is_finite())


def dates(text: pl.Series) -> pl.Series:
    """Dates in any spelling that has one reading."""
    unknown = pl.Series(text.name, dtype=pl.Datetime("ms")).extend_constant(None, len(text))
    time = fill_dates(unknown, text, _DATE_FORMATS)
    time = only(time, time.dt.year() >= 1000)  # 01/02/18 is not in the year 1.
    return time.fill_null(_year_last(text, unknown)) if time.has_nulls() else time


def _year_last(text: pl.Series, unknown: pl.Series) -> pl.Series:
    """Dates such as 25/12/1995, if the column shows whether the day or the month comes first."""
    text = text.str.replace(r"^(\d\d?)[ .-](\d\d?)(?:[.-]|, )", "$1/$2/")
    text = only(text, text.str.contains(r"^\d\d?/\d\d?/\d{4}\b"))
    readings = (
        fill_dates(unknown, text, [day + clock for clock in _CLOCKS])
        for day in ("%d/%m/%Y", "%m/%d/%Y")
    )
    worse, better = sorted(readings, key=pl.Series.count)
    return better if better.count() > worse.count() or better.equals(worse) else unknown


def _times(values: pl.Series) -> pl.Series:
    if values.dtype in (pl.Date, pl.Datetime):
        return values.dt.epoch("ms").cast(pl.Datetime("ms"))
    count = numbers(values)
    count = only(count, count > -1e10)  # Python has no dates before the year 1.
    if count.count() and count.is_between(19000101, 21001231).all():
        text = count.cast(pl.Int64).cast(pl.String)
        return text.str.to_datetime("%Y%m%d", time_unit="ms", strict=False)
    # Under another name, whole numbers of that size may as well count events.
    is_days = "date" in words(values.name) or (count != count.round()).any()
    if is_days and count.is_between(*_SPREADSHEET_DAYS).all():
        count = (count - _SPREADSHEET_DAYS[0]) * 86400
    # 1e11 is the year 5138 in seconds and 1973 in milliseconds, so the size tells the unit.
    unit = pl.when(count.abs() < 1e11).then(1000).when(count.abs() < 1e14).then(1)
    unit = unit.when(count.is_between(1e17, 1e19)).then(1e-6)  # Nanoseconds, as pandas counts.
    time = (count * pl.select(unit).to_series()).round().cast(pl.Int64).cast(pl.Datetime("ms"))
    if count.has_nulls():
        return time.fill_null(dates(values.cast(pl.String).str.strip_chars()))
    return time


def _ratings(values: pl.Series) -> pl.Series:
    """Numbers, or likes written as true and false."""
    if (parsed := numbers(values)).count():
        return parsed
    flags = values.cast(pl.String).str.strip_chars().str.to_lowercase()
    return flags.replace_strict({"true": 1, "false": 0}, default=None, return_dtype=pl.Float64)


def rating_kind(bounds: Bounds) -> Kind:
    if bounds is None:
        return Kind("a number", _ratings)

    def parse(values: pl.Series) -> pl.Series:
        parsed = _ratings(values)
        return only(parsed, parsed.is_between(*bounds))

    return Kind("a number from {:g} to {:g}".format(*bounds), parse)


ID = Kind("an id (not empty, and no line break or spreadsheet error)", id_text)
_TIME = Kind(
    "a date such as 2018-05-29 or 2018-05-29 17:30:00, or seconds or milliseconds since 1970"
    '; time = "" does without dates',
    _times,
)


def interactions(
    rows: pl.DataFrame, roles: Roles, blame: Blame, bounds: Bounds = None
) -> pl.DataFrame:
    """The columns that have a role, checked and under Podium's names."""
    kinds = {"user": ID, "item": ID, "rating": rating_kind(bounds), "time": _TIME}
    sources = {role: (rows[name], kinds[role]) for role, name in roles.columns.items()}
    for name, pattern in roles.split.items():
        parts = rows[name].cast(pl.String).str.extract_groups(rf"^\s*(?:{pattern})\s*$")
        for role in ("user", "item"):
            sources[role] = rows[name], _already(id_text(parts.struct.field(role)), pattern)
    return checked({COLUMNS[role]: sources[role] for role in COLUMNS if role in sources}, blame)


def _already(ids: pl.Series, pattern: str) -> Kind:
    return Kind(f"of the form {pattern}", lambda _: ids)
