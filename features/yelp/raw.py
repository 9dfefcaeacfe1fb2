"""Yelp's side tables with every field as its file has it, for plug-ins."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from features.builders.common import attach
from features.columns import DAY, ITEM, USER
from features.ids import Ids
from features.read.cells import DATE, ID, convert
from features.read.files import find
from features.read.header import column_key
from features.read.lines import LINE
from features.read.table import TableFile, read_blocks
from features.sides import own_name
from features.yelp.fields import ID_IN_FILES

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
    keys = [ID_IN_FILES[ids.side] for ids in sides]
    fields, blocks = _fields(path, keys), []
    for block in read_blocks(path, keys, fields):
        named = convert(path, block.select(LINE, *keys), dict.fromkeys(keys, ID), required=keys)
        codes = pl.DataFrame(ids.find(named[key]) for ids, key in zip(sides, keys, strict=True))
        is_known = codes.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
        rows = codes.hstack([block[name].alias(own_name(name)) for name in fields])
        rows = rows.filter(is_known)
        if is_dated:
            dates = (pl.col(name) for name in fields if column_key(name) == "date")
            days = block.filter(is_known).select(LINE, date=next(dates, pl.lit(None, pl.String)))
            rows = rows.with_columns(convert(path, days, {"date": DATE})["date"].alias(DAY))
        blocks.append(rows)
    return pl.concat(blocks)


def _fields(path: Path, keys: Sequence[str]) -> list[str]:
    columns = TableFile.open(path, keys).with_late_keys(BLOCKS_FOR_KEYS).columns
    spelt = [column_key(name) for name in (*keys, *columns)]
    return [name for name in columns if spelt.count(column_key(name)) == 1]
