"""From each retriever's scores to its list, and from those lists to the candidates."""

from collections.abc import Mapping
from typing import Any, Final

import numpy as np
import polars as pl
import scipy.sparse as sp

from features.arrays import Columns, Floats, Integers
from features.builders.assemble import Builder, build_features
from features.columns import ITEM, USER
from features.dataset import per_dataset
from features.errors import InputError
from features.log import Log
from features.matrices import Sparse, identity
from solution.batches import in_batches
from solution.fits import require_scores
from solution.predictor import SCORE, Predict
from solution.stacking import CANDIDATES, FEATURES, concatenate
from solution.top_k.scores import DenseProduct, Lists, SameForAll, Scores, SparseProduct, Table

RANK: Final = "rank"  # from 0, and NaN for an item that is not in a retriever's list
USERS_AT_ONCE = 512
# A retriever lists more than the candidates, so as to have a score for most of them.
DEPTH = 1.25
RANK_OFFSET = 20
FALLBACK_RECENCY, FALLBACK_WEIGHT = 8.0, 1e-6


def retrieve(
    name: str, fitted: Predict, data: Log, queries: pl.DataFrame, required: bool = False
) -> Columns:
    """Each user's best items, in rank order, with their scores."""

    def batch(rows: Integers) -> dict[str, Any]:
        asked = queries[rows]
        scores = as_scores(name, fitted(asked), (len(asked), data.shape[1]))
        found = scores.best(int(DEPTH * data.candidates), data.excluded[asked[USER].to_numpy()])
        is_unknown = ~data.listable[found.items]
        found.items[is_unknown], found.scores[is_unknown] = -1, np.nan
        return dict(zip((ITEM, SCORE), found.ranked(), strict=True))

    lists = concatenate(in_batches(batch, np.arange(len(queries)), USERS_AT_ONCE))
    if required:
        require_scores(name, lists)
    return lists


def as_scores(name: str, given: Any, shape: tuple[int, int]) -> Scores:
    """A plug-in gives an array: of users by items, or with one score for each item."""
    if isinstance(given, SparseProduct | DenseProduct | SameForAll):
        return given
    values = np.array(given.toarray() if sp.issparse(given) else given, np.float32)
    if values.shape not in (shape, shape[1:]):
        raise InputError(f"predictor {name!r} answered in shape {values.shape}, not {shape}")
    if sp.issparse(given):
        values[values == 0] = np.nan
    return Table(np.broadcast_to(values, shape).clip(max=np.finfo(np.float32).max))


def reciprocal(ranks: Floats) -> Floats:
    """A list's vote for an item in reciprocal rank fusion (Cormack et al. 2009)."""
    return np.nan_to_num(1 / (ranks + np.float32(RANK_OFFSET)))


def shortlist(
    lists: Mapping[str, Columns], builders: Mapping[str, Builder], data: Log, queries: pl.DataFrame
) -> dict[str, Columns]:
    """The candidates, with each retriever's score and rank for them, and their features."""
    from solution.top_k.kernels import places_of

    users = queries[USER].to_numpy()
    candidates: Any = _fused([own[ITEM] for own in lists.values()], data, data.excluded[users])
    columns = {CANDIDATES: {ITEM: candidates}}
    for name, own in lists.items():
        places = places_of(candidates, np.asarray(own[ITEM], np.int32), data.shape[1])
        scores = np.take_along_axis(own[SCORE], places, axis=1)
        unlisted = np.where(places < 0, np.float32(np.nan), np.float32(0))
        columns[name] = {SCORE: scores + unlisted, RANK: places.astype(np.float32) + unlisted}
    return columns | {
        FEATURES: candidate_features(builders, data, users, candidates) if builders else {}
    }


def _fused(lists: list[Any], data: Log, excluded: Sparse) -> Integers:
    """By the sum of the lists' votes. What is popular fills any places that are left."""
    fallback = _fallback(data).best(data.candidates, excluded).items
    votes = [reciprocal(np.arange(each.shape[1], dtype=np.float32)) for each in (*lists, fallback)]
    votes[-1] *= FALLBACK_WEIGHT
    items, width = np.hstack([*lists, fallback]), data.shape[1]
    ballots = Lists(items, np.broadcast_to(np.concatenate(votes), items.shape)).matrix(width)
    return SparseProduct(ballots, _identity(data)).best(data.candidates, excluded).ranked().items


@per_dataset
def _fallback(data: Log) -> SameForAll:
    return SameForAll((data.recent_counts(ITEM, FALLBACK_RECENCY) + 1e-9) * data.listable)


@per_dataset
def _identity(data: Log) -> Sparse:
    return identity(data.shape[1])


def candidate_features(
    builders: Mapping[str, Builder], data: Log, users: Integers, candidates: Integers
) -> Columns:
    """Builders are given pairs, user by user. A place with no item holds the unknown one."""
    items = np.where(candidates < 0, data.shape[1] - 1, candidates)
    pairs = pl.DataFrame({USER: np.repeat(users, candidates.shape[1]), ITEM: items.ravel()})
    columns = build_features(builders, data, pairs.unique(maintain_order=True), pairs)
    return {name: values.reshape(candidates.shape) for name, values in columns.items()}
