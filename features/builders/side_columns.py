"""Features from the columns of the user and item tables, whatever those hold."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from features.arrays import Columns, Floats
from features.builders.common import commonest, rating_matrices
from features.columns import OTHER_SIDE, PAIR
from features.dataset import Dataset, per_dataset
from features.matrices import Sparse, mean_rows, paired_dots, unit_rows
from features.sides import CATEGORY, GRAPH, LABEL, NUMBER, TAGS, TREES, Field

SHRINKAGE = 2


@dataclass(frozen=True)
class SideColumns:
    """The builder of one group of fields. Unless `rated`, no rating goes into its features."""

    group: str
    rated: bool = True

    def __call__(self, data: Dataset, pairs: pl.DataFrame) -> pl.DataFrame:
        columns: Columns = {}
        for side in PAIR:
            own, partners = (pairs[name].to_numpy() for name in (side, OTHER_SIDE[side]))
            for field in data.sides.select(side, NUMBER, CATEGORY, TAGS, GRAPH):
                if field.group != self.group or TREES not in field.uses:
                    continue
                described = _describe(data, field, self.rated)
                found = {name: values[own] for name, values in described.columns.items()}
                if described.likeness is not None:
                    count, total = (
                        paired_dots(described.likeness, own, matrix, partners)
                        for matrix in described.partners
                    )
                    found |= {"familiarity": count, "taste": total / (count + SHRINKAGE)}
                columns |= {f"{side}.{field.column}.{name}": v for name, v in found.items()}
        return pairs.hstack(pl.DataFrame(columns)) if columns else pairs.clear()


@dataclass(frozen=True)
class _Described:
    """`columns` have a value for each code.

    A row of `likeness` times a row of each of `partners` gives how often the partner has met the
    like of this user or item, and the sum of those residuals.
    """

    columns: Columns
    likeness: Sparse | None = None
    partners: tuple[Sparse, ...] = ()


@per_dataset
def _describe(data: Dataset, field: Field, rated: bool) -> _Described:
    sides, side = data.sides, field.side
    if sides.type_of(field) == NUMBER:
        return _Described({"value": sides.column(field).cast(pl.Float32).to_numpy()})
    matrix, bias = sides.matrix(field), data.biases.of(side)
    if not matrix.nnz:
        return _Described({})
    if not rated:
        return _Described({} if sides.type_of(field) == GRAPH else _flags(data, field))
    residuals, counts = rating_matrices(data, OTHER_SIDE[side])
    if sides.type_of(field) == GRAPH:
        columns = {"count": matrix.sum(axis=1), "level": mean_rows(matrix) @ bias}
        return _Described(columns, matrix, (counts, residuals))
    likeness = unit_rows(matrix).sorted_indices()
    partners = tuple((each @ likeness).sorted_indices() for each in (counts, residuals))
    return _Described({**_shared(matrix, bias), **_flags(data, field)}, likeness, partners)


def _shared(labels: Sparse, bias: Floats) -> Columns:
    """Over a code's labels: how many carry them, and how the others that do are rated."""
    carriers, means = labels.sum(axis=0), mean_rows(labels)
    level = means @ (bias @ labels / (carriers + 1)) - bias * (means @ (1 / (carriers + 1)))
    return {"size": means @ carriers, "level": level}


def _flags(data: Dataset, field: Field) -> Columns:
    rows, size = data.sides.labels(field), len(data.sides.table(field.side))
    carriers = {
        label: rows.filter(label=label)[field.side] for label in commonest(rows[LABEL], size)
    }
    return {
        f"is {label}": np.bincount(codes.to_numpy(), minlength=size).astype(np.float32)
        for label, codes in carriers.items()
    }
