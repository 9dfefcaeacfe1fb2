"""What a user or item is like before any rating is seen, as blocks of a design matrix."""

from collections.abc import Collection, Iterator

import numpy as np
import polars as pl

from features.arrays import Flags, Floats
from features.columns import ITEM, OTHER_SIDE, PAIR, USER
from features.dataset import Dataset
from features.matrices import Sparse, mean_rows, scale_rows, sparse, unit_rows
from features.sides import CATEGORY, GRAPH, NUMBER, PRIOR, TAGS, Field, Sides
from features.svd import embed

MOST_DEVIATIONS = 5
SKEWED = 1.5  # the mean over the median
PARTNER_NUMBERS = 4


def prior_blocks(
    data: Dataset, groups: Collection[str], rank: int, seed: int
) -> dict[str, list[Sparse]]:
    """For each side, the non-empty blocks of the wanted feature groups. None uses a rating."""
    links, directions = _links(data), tastes(data, rank, seed)
    activity = {side: np.log1p(matrix.sum(axis=1)) for side, matrix in links.items()}
    numbers = {side: list(_numbers(data.sides, side, groups)) for side in PAIR}

    def blocks(side: str) -> Iterator[Sparse]:
        partners, other = mean_rows(links[side]), OTHER_SIDE[side]
        idle = activity[side] == 0
        if "statistics" in groups:
            yield _typical(_standard(activity[side]), idle)
        if "implicit" in groups:
            yield _typical(_standard(partners @ activity[other]), idle)
            yield _typical(_standard(directions[side]), idle)
            yield unit_rows(links[side])
        yield from numbers[side]
        for block in numbers[other]:
            yield _typical(_standard((partners @ block[:, :PARTNER_NUMBERS]).toarray()), idle)
        for field in prior_fields(data.sides, side, groups, CATEGORY, TAGS, GRAPH):
            yield unit_rows(data.sides.matrix(field))

    return {side: [block for block in blocks(side) if block.nnz] for side in PAIR}


def tastes(data: Dataset, rank: int, seed: int) -> dict[str, Floats]:
    """A direction for each user and item, from who rated what."""
    links = _links(data)
    damped = [np.asarray(matrix.sum(axis=1) + 3) ** -0.5 for matrix in links.values()]
    normalised = scale_rows(Sparse(scale_rows(links[ITEM], damped[1]).T), damped[0])
    return dict(zip(PAIR, embed(normalised, rank, seed), strict=True))


def _links(data: Dataset) -> dict[str, Sparse]:
    rated = sparse(data.pairs[USER], data.pairs[ITEM], data.shape)
    return {USER: rated, ITEM: Sparse(rated.T)}


def prior_fields(sides: Sides, side: str, groups: Collection[str], *types: str) -> list[Field]:
    return [f for f in sides.select(side, *types) if f.group in groups and PRIOR in f.uses]


def _numbers(sides: Sides, side: str, groups: Collection[str]) -> Iterator[Sparse]:
    """A block for each group. Counts and other skewed amounts enter by their logarithm."""
    fields = prior_fields(sides, side, groups, NUMBER)
    for group in dict.fromkeys(field.group for field in fields):
        columns = [sides.column(f).cast(pl.Float64).to_numpy() for f in fields if f.group == group]
        yield _standard(np.column_stack([_unskewed(values) for values in columns]))


def _unskewed(values: Floats) -> Floats:
    is_amount = np.nanquantile(values, 0.01) >= 0
    is_skewed = np.nanmean(values) > SKEWED * np.nanmedian(values)
    return np.log1p(values.clip(min=0)) if is_amount and is_skewed else values


def _typical(block: Sparse, idle: Flags) -> Sparse:
    """Whoever is in no pair gets the others' mean, since zeros lie far outside the fitted range."""
    table = block.toarray()
    table[idle] = table[~idle].mean(axis=0)
    return Sparse(table)


def _standard(numbers: Floats) -> Sparse:
    """Centred columns whose rows have length about one. Missing values become the mean."""
    table = np.ma.masked_invalid(numbers if numbers.ndim > 1 else numbers[:, None])
    spread = table.std(axis=0).filled(0)
    varied = table[:, spread > 1e-6]
    scores = ((varied - varied.mean(axis=0)) / spread[spread > 1e-6]).filled(0)
    scaled = scores.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS) / max(varied.shape[1], 1) ** 0.5
    return Sparse(scaled.astype(np.float32))
