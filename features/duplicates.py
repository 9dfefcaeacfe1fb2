"""Rows that a file holds twice by accident, told from repeat visits and chance matches."""

import numpy as np
import polars as pl

from features.arrays import Flags, Integers
from features.columns import ID_PAIR, RATING, TIME

# So many different rows never come twice in one order by chance.
RUN = 4
# People who rate an item again give the same rating about half of the time.
COPIED_AGREEMENT = 0.9
LEAST_COPIED_ROWS, LEAST_COPIED_SHARE = 10, 0.01


def copied_rows(rows: pl.Series) -> Flags:
    """Given a hash of each row: the later copies in a file that was repeated, whole or in part."""
    if rows.n_unique() == len(rows):
        return np.zeros(len(rows), bool)
    row = pl.col("row")
    table = rows.to_frame("row").with_columns(
        nth=pl.int_range(pl.len()).over(row), times=pl.len().over(row)
    )
    # In whatever order, a file that is there k times has every row a multiple of k times.
    copies = np.gcd.reduce(table["times"].unique().to_numpy()) if rows.n_unique() >= RUN else 1
    copied = (table["nth"] >= table["times"] // copies).to_numpy(writable=True)
    copied[~copied] = _repeated_runs(rows.filter(~copied))
    return copied


def copied_ratings(ratings: pl.DataFrame) -> Flags:
    """Also the exact repeats, in any order, where there are too many for repeat visits."""
    occasion = [*ID_PAIR, *([TIME] if TIME in ratings else [])]
    rows = ratings.select(*occasion, RATING).hash_rows()
    copied = copied_rows(rows)
    exact = ~rows.filter(~copied).is_first_distinct().to_numpy()
    if exact.sum() >= max(LEAST_COPIED_ROWS, LEAST_COPIED_SHARE * len(rows)):
        repeats = len(exact) - ratings.filter(~copied).n_unique(occasion)
        if exact.sum() >= COPIED_AGREEMENT * repeats:
            copied[~copied] = exact
    return copied


def twins(rows: pl.Series, distinctive: Flags) -> Integers:
    """For each row, the first that equals it. One that is not `distinctive` stands for itself."""
    _, first, which = np.unique(rows.to_numpy(), return_index=True, return_inverse=True)
    return np.where(distinctive, first[which], np.arange(len(rows)))


def _repeated_runs(rows: pl.Series) -> Flags:
    run = pl.DataFrame({str(step): rows.shift(-step) for step in range(RUN)})
    varied = pl.all_horizontal(pl.nth(a) != pl.nth(b) for a in range(RUN) for b in range(a))
    starts = run.select(varied.fill_null(False) & ~run.hash_rows().is_first_distinct()).to_series()
    return np.convolve(starts.to_numpy(), np.ones(RUN, bool))[: len(rows)]
