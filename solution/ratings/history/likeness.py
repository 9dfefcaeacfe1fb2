"""How like a pair's user or item each of some others is. No rating goes into it."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from features.arrays import Floats, Integers
from features.builders.priors import prior_fields, tastes
from features.compiled import compiled
from features.dataset import Dataset
from features.matrices import Sparse, csr_arrays, identity, unit_rows
from features.places import places
from features.sides import CATEGORY, GRAPH, TAGS

# From each pair's code, and rows of the others' codes with -1 for none, to a number for each.
Likeness: TypeAlias = Callable[[Integers, Integers], Floats]

TASTE_RANK = 32
MOST_FIELDS = 6


def likenesses(data: Dataset, side: str, groups: Collection[str], seed: int) -> Iterator[Likeness]:
    sides = data.sides
    yield lambda own, others: (own[:, None] == others).astype(np.float32)
    if "implicit" in groups:
        yield partial(_cosines, Sparse(tastes(data, TASTE_RANK, seed)[side]))
    for field in prior_fields(sides, side, groups, CATEGORY, TAGS, GRAPH)[:MOST_FIELDS]:
        labels = unit_rows(sides.matrix(field))
        yield partial(_cosines, labels)
        if sides.type_of(field) == GRAPH:
            yield partial(_links, sides.matrix(field))
    if (points := places(sides, side, groups)) is not None:
        yield partial(_closeness, points.astype(np.float32))


def _cosines(rows: Sparse, own: Integers, others: Integers) -> Floats:
    return _dots(csr_arrays(rows), csr_arrays(rows), rows.shape[1], own, others)


def _links(graph: Sparse, own: Integers, others: Integers) -> Floats:
    codes = identity(graph.shape[0])
    return _dots(csr_arrays(graph), csr_arrays(codes), graph.shape[1], own, others)


def _closeness(points: Floats, own: Integers, others: Integers) -> Floats:
    squares = sum((axis[others] - axis[own, None]) ** 2 for axis in points.T)
    return np.nan_to_num(1 / (1 + np.sqrt(squares)))


@compiled(fastmath=True)
def _dots(left: Any, right: Any, width: int, own: Integers, others: Integers) -> Floats:
    (starts, columns, cells), (other_starts, other_columns, other_cells) = left, right
    dots, row = np.zeros(others.shape, np.float32), np.zeros(width, np.float32)
    for pair, code in enumerate(own):
        for at in range(starts[code], starts[code + 1]):
            row[columns[at]] = cells[at]
        for n, other in enumerate(others[pair]):
            if other >= 0:
                dot = np.float32(0)
                for at in range(other_starts[other], other_starts[other + 1]):
                    dot += row[other_columns[at]] * other_cells[at]
                dots[pair, n] = dot
        for at in range(starts[code], starts[code + 1]):
            row[columns[at]] = 0
    return dots
