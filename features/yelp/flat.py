"""Nested fields that were saved as one column for each key, as in `hours.Monday.open`."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import polars as pl

from features.read.cells import MISSING

# Each column's keys, from the outermost in.
Keys: TypeAlias = Mapping[str, Sequence[str]]

_UNKNOWN = [*MISSING, "Na"]


def dotted(field: str, columns: Sequence[str]) -> Keys:
    """As Yelp's own converter and pandas name them."""
    return {name: name.split(".")[1:] for name in columns if name.lower().startswith(f"{field}.")}


def as_object(keys: Keys) -> pl.Expr:
    """The field's JSON, which the reader of the nested form then takes."""
    return _struct(keys).struct.json_encode()


def _struct(keys: Keys) -> pl.Expr:
    members = {}
    for column, (key, *inner) in keys.items():
        if inner:
            members[key] = _struct({c: k[1:] for c, k in keys.items() if k[0] == key and k[1:]})
        elif key not in members:
            cell = pl.col(column).str.strip_chars()
            members[key] = pl.when(~cell.is_in(_UNKNOWN)).then(cell)
    return pl.struct(member.alias(key) for key, member in members.items())
