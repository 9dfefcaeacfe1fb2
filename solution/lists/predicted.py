"""A fitted model as a top-list method."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import polars as pl

from features.columns import ITEM, ITEM_ID, USER
from features.errors import InputError
from solution.lists.query import Query, Scored, by_item_cosine
from solution.predictor import SCORE
from solution.ratings.model import BATCH_ROWS, RatingModel
from solution.top_k.model import RankingModel

USERS_AT_ONCE = 4096


def by_rating_model(model: RatingModel, queries: Sequence[Query]) -> Iterator[Scored]:
    """An item that is not in the model's data scores NaN."""
    users = _users(model, queries)
    items = model.data.sides.ids[ITEM].find(queries[0].catalogue.items[ITEM_ID])
    known, size = items.drop_nulls().to_frame(), max(BATCH_ROWS // len(items), 1)
    for start in range(0, len(queries), size):
        batch = users.slice(start, size).to_frame()
        scores = np.full((len(batch), len(items)), np.nan)
        expected = model.expected(batch.join(known, how="cross", maintain_order="left_right"))
        scores[:, items.is_not_null().to_numpy()] = expected.reshape(len(batch), -1)
        for query, row in zip(queries[start : start + size], scores, strict=True):
            yield Scored(row, partial(by_item_cosine, query))


def by_ranking_model(model: RankingModel, k: int, queries: Sequence[Query]) -> Iterator[Scored]:
    """An item that is not among the user's first `k` scores NaN."""
    users = _users(model, queries).to_numpy()
    for start in range(0, len(queries), USERS_AT_ONCE):
        batch = queries[start : start + USERS_AT_ONCE]
        top = model.recommend(users[start : start + USERS_AT_ONCE], k)
        ends = np.searchsorted(top["list"], np.arange(len(batch) + 1))
        # The model's own order settles its ties.
        items, scores = top[ITEM].to_numpy(), (top[SCORE] - 1e-9 * (top["rank"] - 1)).to_numpy()
        for query, first, last in zip(batch, ends[:-1], ends[1:], strict=True):
            row = np.full(len(query.visible), np.nan)
            row[items[first:last]] = scores[first:last]
            yield Scored(row, partial(by_item_cosine, query))


def _users(model: RatingModel | RankingModel, queries: Sequence[Query]) -> pl.Series:
    named = queries[0].catalogue.users.gather(pl.Series([q.user for q in queries], dtype=pl.Int64))
    users = model.data.sides.ids[USER].find(named)
    if users.has_nulls():
        raise InputError("a predictor needs a --user who is in the data that it learns from")
    return users
