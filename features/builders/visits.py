"""Features for `visits`. A `user` is a row of the queries; an `item` is an erased column."""

import numpy as np
import polars as pl

from features.columns import ITEM, USER
from features.matrices import Sparse, mean_rows, unit_rows
from features.svd import truncated_svd
from features.visit_data import VisitData

TASTES = 6


def activity(data: VisitData, visits: Sparse) -> pl.DataFrame:
    """How many items the user visits, and how popular they are."""
    mainstream = mean_rows(visits) @ np.log1p(data.visible.sum(axis=0))
    return _keyed(USER, {"visits": visits.sum(axis=1), "mainstream": mainstream})


def popularity(data: VisitData, visits: Sparse) -> pl.DataFrame:
    """How many visit the item, and how active they are."""
    visitors = data.target.sum(axis=0)
    busyness = np.log1p(data.visible.sum(axis=1)) @ data.target / (visitors + 1)
    return _keyed(ITEM, {"share": visitors / len(data.target), "busyness": busyness})


def tastes(data: VisitData, visits: Sparse) -> pl.DataFrame:
    """The user's place on the main axes of taste. Among businesses those are mostly cities."""
    axes = truncated_svd(unit_rows(data.visible), TASTES, seed=0)[2]
    places = unit_rows(visits) @ axes.T
    return _keyed(USER, {f"axis_{number}": column for number, column in enumerate(places.T)})


def _keyed(side: str, columns: dict[str, np.ndarray]) -> pl.DataFrame:
    return pl.DataFrame(columns).with_columns(pl.int_range(pl.len(), dtype=pl.Int32).alias(side))
