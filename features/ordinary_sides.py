"""A described competition's user and item tables, in codes."""

from dataclasses import replace

import polars as pl

from features.builders.common import attach
from features.builders.groups import COLUMN_GROUPS
from features.columns import ITEM, USER
from features.ids import Ids
from features.sides import Field, Sides, own_name
from features.tables import SideTable, Tables


def sides_of(tables: Tables) -> Sides:
    """Whoever is in a side table gets a code, so that a fitted model can be asked about them."""
    users, user_fields = _side(USER, tables.users, tables)
    items, item_fields = _side(ITEM, tables.items, tables)
    title = tables.items and tables.items.name and own_name(tables.items.name)
    sides = Sides(users, items, (*user_fields, *item_fields), title or None)
    given = {USER: tables.users, ITEM: tables.items}
    return replace(sides, raw={s: _raw(t.text, sides.ids[s]) for s, t in given.items() if t})


def _side(side: str, table: SideTable | None, tables: Tables) -> tuple[pl.DataFrame, list[Field]]:
    ids = Ids.among(side, [tables.ids[side].to_frame(), table.rows if table else None])
    if table is None:
        return ids.table(), []
    graphs = (_coded(table.rows[name], ids) for name in table.graphs)
    profiles = table.rows.with_columns(graphs).drop(ids.column).rename(own_name)
    profiles = profiles.with_columns(ids.encode(table.rows[ids.column]))
    fields = [Field(side, own_name(name), COLUMN_GROUPS[side]) for name in table.features]
    return ids.table(profiles), fields


def _raw(text: pl.DataFrame, ids: Ids) -> pl.DataFrame:
    fields = pl.DataFrame([ids.encode(text[ids.column]), *text.drop(ids.column).rename(own_name)])
    return attach(ids.codes(), fields, ids.side)


def _coded(lists: pl.Series, ids: Ids) -> pl.Series:
    """Lists of ids as lists of codes, less those who are in no table."""
    long = lists.to_frame("id").with_row_index().explode("id", empty_as_null=True)
    coded = long.with_columns(ids.find(long["id"]).alias("id"))
    return (
        coded.group_by("index", maintain_order=True)
        .agg(pl.col("id").drop_nulls())["id"]
        .alias(lists.name)
    )
