"""Steps that several builders share."""

from collections.abc import Callable

import polars as pl

from features.columns import ITEM, PAIR, RESIDUAL, USER
from features.dataset import Dataset, per_dataset
from features.matrices import Sparse, sparse
from features.sides import LABEL

FLAGGED_LABELS, LEAST_FLAGGED_SHARE = 20, 0.02


def both_sides(pairs: pl.DataFrame, describe: Callable[[str], pl.DataFrame]) -> pl.DataFrame:
    """Join a table about users and the like table about items, prefixing their columns."""
    for side in PAIR:
        table = describe(side).select(side, pl.exclude(side).name.prefix(f"{side}_"))
        pairs = attach(pairs, table, side)
    return pairs


def commonest(labels: pl.Series, among: int) -> pl.Series:
    """Those that enough of so many rows carry to have a flag of their own."""
    counts = labels.drop_nulls().alias(LABEL).value_counts()
    common = counts.filter(pl.col("count") >= LEAST_FLAGGED_SHARE * among)
    return common.sort("count", LABEL, descending=[True, False])[LABEL].head(FLAGGED_LABELS)


def attach(frame: pl.DataFrame, table: pl.DataFrame, *keys: str) -> pl.DataFrame:
    return frame.join(table, on=keys, how="left", maintain_order="left")


@per_dataset
def rating_matrices(data: Dataset, side: str) -> tuple[Sparse, Sparse]:
    """With a row for each code of `side`: the sums of the residuals, and their counts."""
    cells = data.known[USER], data.known[ITEM], data.shape
    residuals, counts = sparse(*cells, data.residuals[RESIDUAL]), sparse(*cells)
    return (residuals, counts) if side == USER else (Sparse(residuals.T), Sparse(counts.T))
