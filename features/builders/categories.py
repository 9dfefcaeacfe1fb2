"""Turns the text columns of a plug-in's features into numbers.

A label is described by the known rows that carry it, so its numbers do not depend on what else is
asked with it.
"""

from dataclasses import dataclass
from typing import Any

import polars as pl
import polars.selectors as cs

from features.builders.assemble import Builder, keys_of
from features.builders.common import attach, commonest
from features.builders.side_columns import SHRINKAGE
from features.columns import PAIR, RATING, RESIDUAL
from features.dataset import Dataset, per_dataset
from features.log import Log
from features.sides import LABEL
from features.visit_data import VisitData

TEXT = cs.string() | cs.categorical() | cs.enum()
COUNT = "count"


@dataclass(frozen=True, eq=False)
class WithCategories:
    group: str
    builder: Builder

    def __call__(self, data: Dataset | VisitData, queries: Any) -> pl.DataFrame:
        frame = self.builder(data, queries)
        if not (isinstance(frame, pl.DataFrame) and cs.expand_selector(frame, TEXT)):
            return frame
        rows, asked = self.lined_up(frame, data, queries), tuple(getattr(queries, "columns", ()))
        keys, numbers = rows.select(asked), list[pl.Series]()
        for column in rows.select(TEXT):
            described = pl.DataFrame([*keys, column.cast(pl.String).alias(LABEL)])
            for table, on in _summaries(data, self, asked, column.name):
                described = attach(described, table, *on)
            described = described.drop(*asked, LABEL).with_columns(cs.ends_with(COUNT).fill_null(0))
            numbers.extend(described.select(pl.all().name.prefix(f"{column.name}.")))
        return rows.drop(TEXT).hstack(numbers)

    def lined_up(
        self, frame: pl.DataFrame, data: Dataset | VisitData, queries: Any
    ) -> pl.DataFrame:
        """With a row for each pair, where the queries are pairs."""
        if isinstance(data, VisitData):
            return frame
        return attach(queries, frame, *keys_of(self.group, frame, queries))


@per_dataset
def _known(data: Any, group: WithCategories, asked: tuple[str, ...]) -> pl.DataFrame:
    """The group's text columns for the known rows."""
    if isinstance(data, VisitData):
        return group.builder(data, data.visible).select(TEXT)
    pairs = data.known.select(asked)
    frame = group.builder(data, pairs.unique(maintain_order=True))
    return group.lined_up(frame, data, pairs).select(TEXT)


@per_dataset
def _summaries(
    data: Any, group: WithCategories, asked: tuple[str, ...], column: str
) -> list[tuple[pl.DataFrame, list[str]]]:
    """Tables of features, each with its keys: by label, and by a user's or an item's label."""
    known = _known(data, group, asked)
    rows = known.select(pl.col(column).cast(pl.String).alias(LABEL))
    measures = {COUNT: pl.len()}
    if isinstance(data, Log):
        rows = rows.hstack(data.known.select(PAIR))
    elif isinstance(data, Dataset):
        rows = rows.hstack(data.residuals.select(*PAIR, RESIDUAL, pl.col(RATING) - pl.mean(RATING)))
        measures |= {name: pl.sum(name) / (pl.len() + SHRINKAGE) for name in (RATING, RESIDUAL)}
    overall = rows.drop_nulls(LABEL).group_by(LABEL).agg(**measures)
    flags = {f"is {label}": pl.col(LABEL) == label for label in commonest(rows[LABEL], len(rows))}
    tables = [(overall.with_columns(**flags), [LABEL])]
    for side in PAIR if asked else ():
        own = {f"{side}_{name}": measure for name, measure in measures.items()}
        tables.append((rows.group_by(side, LABEL).agg(**own), [side, LABEL]))
    return tables
