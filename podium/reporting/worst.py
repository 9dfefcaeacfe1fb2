"""What the tables of the worst rows, users and items share."""

import numpy as np
import polars as pl

from features.arrays import Integers
from features.columns import ID_OF, ITEM
from features.dataset import Dataset
from podium.reporting.content import Table

LISTED = 10
CAUTION = "These are validation rows: a fix that is made for them flatters the estimate."


def worst_of(values: Integers) -> Integers:
    return np.argsort(-values, kind="stable")[:LISTED]


def named(data: Dataset, side: str, codes: pl.Series | Integers) -> list[str]:
    rows, title = data.sides.table(side)[codes], data.sides.title if side == ITEM else None
    ids = rows[ID_OF[side]].fill_null("unknown")
    names = rows[title] if title else [None] * len(rows)
    return [f"{name} ({key})" if name else key for key, name in zip(ids, names, strict=True)]


def spelt(values: pl.Series | np.ndarray, style: str = ",") -> list[str]:
    return [format(value, style) for value in values]


def table_of(title: str, columns: dict[str, list[str]], caption: str) -> Table:
    return Table(title, list(columns), list(zip(*columns.values(), strict=True)), caption)
