"""Any registered predictor as a top-list method."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from features.arrays import Flags, Floats
from features.columns import BUSINESS, BUSINESS_ID, DAY, USER, USER_ID
from features.data import RatingData, VisitData
from features.errors import InputError
from features.matrices import Sparse
from features.sides import CODE
from solution.fits import settle
from solution.lists.methods import Query, Scored, item_item
from solution.predictor import SCORE, Context, Predictor


def by_predictor(
    model: Predictor, context: Context, erased: Flags, ratings: Callable[[], Any], query: Query
) -> Scored:
    """A business that the model cannot be asked about scores NaN.

    A predictor gives no account of itself, so the reason is that of the item cosine.
    """
    data, questions, asked = (
        _visit_questions(query, erased)
        if query.directory.is_matrix
        else _star_questions(query, ratings())
    )
    answer = model.fit(data, context)(questions)
    settled: Floats = settle(data, questions, answer[SCORE] if isinstance(answer, dict) else answer)
    scores = np.full(len(erased), np.nan)
    scores[asked] = settled.ravel()
    return Scored(scores, item_item(query).reason)


def _visit_questions(query: Query, erased: Flags) -> tuple[VisitData, Sparse, Flags]:
    if erased.all() or not erased.any() or query.others.shape[0] < 2:
        raise InputError(
            "a visits predictor learns from other users how the erased columns follow from the "
            "rest: it needs some users, and --among with some of the columns"
        )
    others, row = query.others.astype(np.float32), query.row[:, ~erased].astype(np.float32)
    return VisitData(others[:, ~erased], others[:, erased].toarray(), row), row, erased


def _star_questions(query: Query, data: RatingData) -> tuple[RatingData, pl.DataFrame, Flags]:
    directory, users = query.directory, data.sides.users[USER_ID]
    user = None if query.user is None else users.index_of(directory.users[query.user])
    if user is None:
        raise InputError("a rating predictor needs a --user who is in the competition's files")
    # Both lists of ids are sorted, so the businesses come in the same order.
    ids = data.sides.businesses[BUSINESS_ID]
    asked = directory.businesses[BUSINESS_ID].is_in(ids.implode()).to_numpy()
    pairs = pl.select(
        pl.lit(user, CODE).alias(USER), pl.int_range(len(ids), dtype=CODE).alias(BUSINESS)
    )
    if data.dated:
        pairs = pairs.with_columns(pl.lit(data.pairs[DAY].max(), pl.Int32).alias(DAY))
    return data, pairs, asked
