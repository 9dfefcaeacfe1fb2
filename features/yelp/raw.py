"""Yelp's side tables with every field as its file has it, for plug-ins."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from features.builders.common import attach
from features.columns import DAY, ITEM, USER
from features.ids import Ids
from features.read.cells import convert
from features.read.finding import find
from features.read.header import alike, column_key
from features.read.lines import LINE
from features.read.table import TableFile
from features.yelp.fields import ID_IN_FILES
from features.yelp.profiles import coded_rows
from features.yelp.values import DATE

TIP = "tip"
# By `column_key`: the fields that were computed from ratings, with or without their table's name.
TOTALS_IN_FILES = {
    table + field
    for table in ("", "user", "business")
    for field in ("averagestars", "stars", "reviewcount")
}
# Naming every key of a file of gigabytes would take longer than the rest of a run.
BLOCKS_FOR_KEYS = 16


def read_raw(folder: Path, users: Ids, items: Ids) -> dict[str, pl.DataFrame]:
    tables = {}
    for name, file, sides in (
        (USER, "user", [users]),
        (ITEM, "business", [items]),
        ("attributes", "business_attributes", [items]),
        ("hours", "business_hours", [items]),
        ("checkin", "checkin", [items]),
        (TIP, TIP, [users, items]),
        ("photo", "photo", [items]),
    ):
        if path := find(folder, file):
            tables[name] = _known_rows(path, sides, is_dated=name == TIP)
    for ids in (users, items):
        if (side := ids.side) in tables:
            tables[side] = attach(ids.codes(), tables[side].unique(side, keep="first"), side)
    return tables


def _known_rows(path: Path, sides: Sequence[Ids], is_dated: bool) -> pl.DataFrame:
    fields = _fields(path, [ID_IN_FILES[ids.side] for ids in sides])
    rows = pl.concat(coded_rows(path, sides, fields))
    if is_dated:
        date = next(map(pl.col, alike("date", fields)), pl.lit(None, pl.String))
        days = convert(path, rows.select(LINE, date=date), {"date": DATE})
        rows = rows.with_columns(days["date"].alias(DAY))
    return rows.drop(LINE)


def _fields(path: Path, keys: Sequence[str]) -> list[str]:
    columns = TableFile.open(path, keys).with_late_keys(BLOCKS_FOR_KEYS).columns
    spelt = [column_key(name) for name in (*keys, *columns)]
    return [name for name in columns if spelt.count(column_key(name)) == 1]
