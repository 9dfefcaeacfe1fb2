"""Features from the graph of users and items alone."""

import numpy as np
import polars as pl

from features.arrays import Columns, Floats, Integers
from features.builders.top_k.distances import distances, members_of, standardised
from features.columns import ITEM, PAIR, USER
from features.dataset import per_dataset
from features.log import Log
from features.matrices import Sparse, csr_arrays, damped, mean_rows, normalised
from features.svd import directions, leading_axes

# Over the item's users, by the items that they share with this one: how many share any, how many
# are shared, and the sum, the sum of squares and the maximum of the cosines and of a walk's flow.
PATHS = ("sharers", "shared", "cosine", "cosine_squared", "top_cosine", "flow", "sharp", "top_flow")
COARSE_RANK, FINE_RANK, WHOLE_RANK = 32, 128, 256
POWERS = (2, 4)
PAIRS_AT_ONCE = 2000


def degrees(data: Log, pairs: pl.DataFrame) -> pl.DataFrame:
    """The log counts of both, and how each compares with its partner's usual company."""
    users, items = (pairs[side].to_numpy() for side in PAIR)
    activity, popularity, usual_popularity, usual_activity = _log_degrees(data)
    return pairs.with_columns(
        activity=activity[users],
        popularity=popularity[items],
        popular_for_user=popularity[items] - usual_popularity[users],
        active_for_item=activity[users] - usual_activity[items],
    )


def paths(data: Log, pairs: pl.DataFrame) -> pl.DataFrame:
    """The paths of three steps from the user to the item."""
    columns = path_columns(data, pairs)
    fans = np.maximum(data.popularity[pairs[ITEM].to_numpy()], 1)
    columns |= {f"mean_{name}": columns[name] / fans for name in ("sharers", "cosine")}
    raw = {f"raw_{name}": columns[name] for name in ("shared", "top_cosine", "sharp", "top_flow")}
    return standardised(pairs, columns).with_columns(**raw)


def spectral(data: Log, pairs: pl.DataFrame) -> pl.DataFrame:
    """Scores and distances in the leading singular vectors of the degree-normalised matrix."""
    users, items = (pairs[side].to_numpy() for side in PAIR)
    columns = _filtered(data, users, items)
    for rank, sides in ((COARSE_RANK, PAIR), (FINE_RANK, (ITEM,))):
        points = _embedding(data, rank)
        columns[f"cosine_{rank}"] = _dots(points[USER], users, points[ITEM], items, np.ones(rank))
        for side in sides:
            found = distances(pairs, side, points[side], members_of(data, side))
            columns |= {f"{side}_{name}_{rank}": values for name, values in found.items()}
    return standardised(pairs, columns)


def path_columns(
    data: Log, pairs: pl.DataFrame, recency: float = 0.0, focus: float = 0.0
) -> Columns:
    from features.builders.top_k.kernels import path_sums

    users, items = (pairs[side].to_numpy(writable=True) for side in PAIR)
    histories, fans, rarity, activity = _walked(data, recency, focus)
    sums = np.empty((len(pairs), len(PATHS)), np.float32)
    path_sums(users, items, csr_arrays(histories), csr_arrays(fans), rarity, activity, sums)
    return dict(zip(PATHS, sums.T, strict=True))


def _filtered(data: Log, users: Integers, items: Integers) -> Columns:
    """Ideal low-pass filters (Shen et al. 2021), and powers of the item-item matrix within them."""
    places, axes, values = _spectrum(data)
    filters = {
        f"low_pass_{rank}": np.arange(WHOLE_RANK) < rank for rank in (COARSE_RANK, WHOLE_RANK)
    }
    filters |= {f"power_{power}": values ** (2 * power) for power in POWERS}
    scores = _dots(places, users, axes, items, np.column_stack([*filters.values()]))
    return dict(zip(filters, scores.T * np.sqrt(data.popularity[items]), strict=True))


def _dots(
    left: Floats, lefts: Integers, right: Floats, rights: Integers, weights: Floats
) -> Floats:
    """Weighted dot products of pairs of rows, so few at a time that they stay in the cache."""
    weights, parts = weights.astype(np.float32), len(lefts) // PAIRS_AT_ONCE + 1
    blocks = zip(np.array_split(lefts, parts), np.array_split(rights, parts), strict=True)
    return np.concatenate([(left[own] * right[other]) @ weights for own, other in blocks])


@per_dataset
def _walked(data: Log, recency: float, focus: float) -> tuple[Sparse, Sparse, Floats, Floats]:
    rarity, activity = damped(data.popularity, 0.5), np.maximum(data.activity, 1)
    histories, fans = data.weighted(focus=focus), data.fans(recency)
    return histories, fans, rarity.astype(np.float32), activity.astype(np.float32)


@per_dataset
def _log_degrees(data: Log) -> tuple[Floats, ...]:
    """Counts are taken over their mean, which is lower in a fold than in the whole log."""
    activity, popularity = (
        np.log(counts / np.average(counts + 1e-9, weights=counts + 1e-9) + 0.01)
        for counts in (data.activity, data.popularity)
    )
    by_user, by_item = mean_rows(data.matrix), mean_rows(Sparse(data.matrix.T))
    return activity, popularity, by_user @ popularity, by_item @ activity


@per_dataset
def _spectrum(data: Log) -> tuple[Floats, Floats, Floats]:
    """The users' places on the axes, the items' parts in them, and their singular values."""
    matrix = normalised(data.matrix)
    # Someone with one item links no two, and makes an axis of it if nobody else has it.
    axes, values = leading_axes(matrix[data.activity > 1], WHOLE_RANK, seed=0, rounds=6)
    return matrix @ axes, axes, values


@per_dataset
def _embedding(data: Log, rank: int) -> dict[str, Floats]:
    """Scaled so that a cosine of 0.9 is a distance of about 1."""
    places, axes, values = _spectrum(data)
    users, items = (
        2 * directions(each) for each in (places[:, :rank], axes[:, :rank] * values[:rank])
    )
    return {USER: users, ITEM: items}
