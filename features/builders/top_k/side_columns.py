"""Features from the columns of the user and item tables, whatever those hold."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from features.arrays import Columns, Floats
from features.builders.top_k.distances import distances, members_of
from features.columns import ITEM, OTHER_SIDE
from features.dataset import per_dataset
from features.log import Log
from features.matrices import Sparse, mean_rows, paired_dots, scale_columns, unit_rows
from features.places import places
from features.sides import CATEGORY, GRAPH, NUMBER, TAGS, Field

NEAR_DEVIATIONS = 0.25


@dataclass(frozen=True)
class SideColumns:
    """Each column's own value, and how usual that is among those whom the partner has met."""

    side: str

    def __call__(self, data: Log, pairs: pl.DataFrame) -> pl.DataFrame:
        side, columns = self.side, Columns()
        own, partners = (pairs[name].to_numpy() for name in (side, OTHER_SIDE[side]))
        for name, (points, is_known, members) in _spaces(data, side).items():
            found = distances(pairs, side, points, members)
            if points.shape[1] == 1:
                found = {"value": points[own, 0], "mean_distance": found["mean_distance"]}
            columns |= {f"{name}.{k}": np.where(is_known[own], v, np.nan) for k, v in found.items()}
        for field in data.sides.select(side, CATEGORY, TAGS, GRAPH):
            labels, company, demand = _labelled(data, field)
            columns[f"{field.column}.affinity"] = paired_dots(labels, own, company, partners)
            columns[f"{field.column}.demand"] = demand[own]
        return pairs.hstack(pl.DataFrame(columns)) if columns else pairs.clear()


@per_dataset
def _spaces(data: Log, side: str) -> dict[str, tuple[Floats, np.ndarray, Sparse]]:
    """For each number, and for a place: the points, who has one, and each partner's of those."""
    sides = data.sides
    numbers = {f.column: sides.column(f).cast(pl.Float64) for f in sides.select(side, NUMBER)}
    spaces = {name: _deviations(values) for name, values in numbers.items()}
    if (points := places(sides, side)) is not None:
        spaces["place"] = points
    known = {name: np.isfinite(points.sum(axis=1)) for name, points in spaces.items()}
    return {
        name: (
            np.nan_to_num(points).astype(np.float32),
            known[name],
            _among(data, side, known[name]),
        )
        for name, points in spaces.items()
    }


def _among(data: Log, side: str, is_known: np.ndarray) -> Sparse:
    members = members_of(data, side)
    if not is_known[members.indices].all():
        members = scale_columns(members, is_known)
        members.eliminate_zeros()
    return members


def _deviations(values: pl.Series) -> Floats:
    scaled = values / (values.abs().max() or 1)
    return ((scaled - scaled.mean()) / (scaled.std() or 1) / NEAR_DEVIATIONS).to_numpy()[:, None]


@per_dataset
def _labelled(data: Log, field: Field) -> tuple[Sparse, Sparse, Floats]:
    """Each code's labels, each partner's mean of them, and how busy the carriers of a code's are.

    In a graph the labels are codes, so a user's affinity is the share of an item's users who are
    their friends.
    """
    labels, met = data.sides.matrix(field), data.weighted(recency=1.0)
    company = mean_rows(met if field.side == ITEM else Sparse(met.T))
    counts = np.log1p(data.recent_counts(field.side, 8.0))
    if data.sides.type_of(field) == GRAPH:
        return labels, company.sorted_indices(), mean_rows(labels) @ counts
    carriers = labels.sum(axis=0)
    demand = mean_rows(labels) @ (counts @ labels / (carriers + 1))
    labels = unit_rows(scale_columns(labels, np.log1p(len(counts) / carriers)))
    return labels.sorted_indices(), (company @ labels).sorted_indices(), demand
