"""How near an item is to the user's items, or a user to the item's users, in some space."""

import numpy as np
import polars as pl

from features.arrays import Columns, Floats
from features.columns import OTHER_SIDE, USER
from features.dataset import per_dataset
from features.log import Log
from features.matrices import Sparse, csr_arrays, thinned

# Closeness falls from 1 to a quarter at a distance of 1, so points come scaled for that.
DISTANCES = ("mean_distance", "nearest", "mean_closeness", "closeness")
MOST_MEMBERS = 128


def distances(pairs: pl.DataFrame, side: str, points: Floats, members: Sparse) -> Columns:
    """`points` has a row for each code of `side`, and `members` one for each of the other side."""
    from features.builders.top_k.kernels import distance_sums

    own, partners = (pairs[name].to_numpy(writable=True) for name in (side, OTHER_SIDE[side]))
    sums = np.full((len(pairs), len(DISTANCES)), np.nan, np.float32)
    distance_sums(
        np.ascontiguousarray(points, np.float32), own, partners, csr_arrays(members), sums
    )
    return dict(zip(DISTANCES, sums.T, strict=True))


@per_dataset
def members_of(data: Log, side: str) -> Sparse:
    """For each partner, their users or items of `side`: the latest, or a sample, if many."""
    latest = data.weighted(recency=1.0)
    return thinned(Sparse(latest.T) if side == USER else latest, MOST_MEMBERS)


def standardised(pairs: pl.DataFrame, columns: Columns) -> pl.DataFrame:
    """The pairs with these columns, each in standard deviations from the user's other candidates.

    That is what a list's order depends on, and it moves little with the size of the log.
    """
    values = pl.col(*columns).fill_nan(None)
    mean, spread = values.mean().over(USER), values.std(0).over(USER)
    # Where all are equal but for rounding, that must not be blown up.
    scores = pl.when(spread > 1e-4 * mean.abs()).then((values - mean) / spread).otherwise(0.0)
    return pairs.hstack(pl.DataFrame(columns)).with_columns(scores)
