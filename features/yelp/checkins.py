"""Check-ins, counted by weekday and hour from any of their six shapes."""

from pathlib import Path

import polars as pl

from features.columns import ITEM
from features.ids import Ids
from features.read.cells import MISSING, convert
from features.read.header import column_key
from features.read.lines import LINE, blame, quoted
from features.yelp.profiles import FINGERPRINT, columns_of, known_rows, without_repeats
from features.yelp.values import TIMESTAMP

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")

_FIELDS = ("checkin_info", "time", "date")
_ROW = ("weekday", "hour", "checkins")  # Kaggle's edition has a row for each count.
_SLOT = ("weekday", "hour")
# With quotes, brackets and spaces gone, the four shapes that hold counts differ little:
#   "checkin_info": {"14-5": 3}                      14-5:3      (Sunday is 0)
#   "time": ["Fri-14:3"] or {"Fri-14": 3}            Fri-14:3
#   "time": {"Friday": {"14:00": 3, "15:00": 1}}     Friday:14:00:3,15:00:1
_PUNCTUATION = ["u'", *"\"'{}[] "]
_TALLY = (
    rf"^(?:(?<name>{'|'.join(WEEKDAYS)})[a-z]*[-:])?"
    r"(?:(?<hour>[01]?\d|2[0-3])(?:-(?<number>[0-6])|:00)?:)??"
    r"(?<count>\d{1,7}(?:\.0)?|null|None|)$"
)


def read_checkins(path: Path, businesses: Ids) -> dict[str, pl.DataFrame]:
    """The table `checkins`."""
    if {*_ROW} <= {column_key(name) for name in columns_of(path, businesses)}:
        return _totals(_from_rows(path, pl.concat(known_rows(path, businesses, _ROW))))
    profiles, counts = [], []
    for rows in known_rows(path, businesses, _FIELDS):
        has_field = pl.any_horizontal(pl.col(_FIELDS).is_not_null())
        profiles.append(rows.select(LINE, ITEM, FINGERPRINT, has_field=has_field))
        counts += [_from_tallies(path, rows), _from_timestamps(path, rows)]
    lines = without_repeats(path, businesses, profiles)
    if not lines.is_empty() and not lines["has_field"].any():
        raise blame(path, lines[LINE][0], f"has none of {', '.join(_FIELDS)}")
    return _totals(pl.concat(counts).join(lines, LINE))


def _from_rows(path: Path, rows: pl.DataFrame) -> pl.DataFrame:
    rows = rows.unique([ITEM, FINGERPRINT], keep="first", maintain_order=True)
    tally = pl.format("{}-{}:{}", *(pl.col(name).fill_null("?") for name in _ROW))
    cells = rows.select(LINE, checkin_info=tally, time=pl.lit(None, pl.String))
    return _from_tallies(path, cells).join(rows.select(LINE, ITEM), LINE)


def _totals(table: pl.DataFrame) -> dict[str, pl.DataFrame]:
    totals = table.filter(pl.col("count") > 0).group_by(ITEM, *_SLOT).agg(pl.sum("count"))
    return {"checkins": totals.sort(ITEM, *_SLOT)}


def _split(rows: pl.DataFrame, cell: pl.Expr, name: str) -> pl.DataFrame:
    long = rows.select(LINE, cell.str.split(",").alias(name)).explode(name)
    return long.filter(~pl.col(name).is_in(MISSING))


def _from_timestamps(path: Path, rows: pl.DataFrame) -> pl.DataFrame:
    stamps = _split(rows, pl.col("date"), "date")
    time = pl.col("date").dt
    return (
        convert(path, stamps, {"date": TIMESTAMP}, required=["date"])
        .group_by(LINE, weekday=time.weekday() - 1, hour=time.hour())
        .agg(count=pl.len().cast(pl.Int32))
    )


def _from_tallies(path: Path, rows: pl.DataFrame) -> pl.DataFrame:
    cell = pl.coalesce("checkin_info", "time").str.replace_many(_PUNCTUATION, [""])
    tallies = _split(rows, cell, "tally")
    part = pl.col("tally").str.extract_groups(_TALLY).struct.unnest()
    named = pl.col("name").replace_strict(WEEKDAYS, range(7), default=None, return_dtype=pl.Int8)
    meanings = (
        tallies.select(pl.col("tally").unique())
        .with_columns(part)
        .select(
            "tally",
            weekday=pl.coalesce(named, (pl.col("number").cast(pl.Int8) + 6) % 7),
            hour=pl.col("hour").cast(pl.Int8),
            count=pl.col("count").cast(pl.Float64, strict=False).cast(pl.Int32),
            is_understood=pl.col("count").is_not_null(),
        )
    )
    table = tallies.join(meanings, "tally", maintain_order="left")
    if table["weekday"].has_nulls():  # The nested shape names a day only before its first hour.
        table = table.with_columns(pl.col("weekday").forward_fill().over(LINE))
    has_no_slot = pl.col("count").is_not_null() & pl.any_horizontal(pl.col(_SLOT).is_null())
    faults = table.filter(~pl.col("is_understood") | has_no_slot)
    if not faults.is_empty():
        cause = f"{quoted(faults['tally'][0])} is not a weekday, an hour and a count of check-ins"
        raise blame(path, faults[LINE][0], cause)
    return table.select(LINE, *_SLOT, "count")
