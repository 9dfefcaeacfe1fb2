"""Any registered predictor as a top-list method."""

import numpy as np
import polars as pl

from features.arrays import Flags, Floats
from features.columns import ITEM, ITEM_ID, USER
from features.dataset import VisitData
from features.errors import InputError
from solution.fits import answer
from solution.lists.methods import Query, Scored, goes_with
from solution.predictor import SCORE, Context, Predictor
from solution.ratings.model import RatingModel


def by_rating_model(model: RatingModel, query: Query) -> Scored:
    """An item that is not in the model's data scores NaN."""
    catalogue, ids = query.catalogue, model.data.sides.ids
    user = None if query.user is None else ids[USER].find(catalogue.users[[query.user]]).item()
    if user is None:
        raise InputError("a rating predictor needs a --user who is in the data that it learns from")
    items = ids[ITEM].find(catalogue.items[ITEM_ID])
    pairs = items.drop_nulls().to_frame().with_columns(pl.lit(user, items.dtype).alias(USER))
    scores = np.full(len(items), np.nan)
    scores[items.is_not_null().to_numpy()] = model.expected(pairs)
    return _with_reasons(scores, query)


def by_visit_predictor(model: Predictor, context: Context, erased: Flags, query: Query) -> Scored:
    """Only the erased columns are scored."""
    if erased.all() or not erased.any() or query.others.shape[0] < 2:
        raise InputError(
            "a visits predictor learns from other users how the erased columns follow from the "
            "rest: it needs some users, and --among with some of the columns"
        )
    others, row = query.others.astype(np.float32), query.row[:, ~erased].astype(np.float32)
    data = VisitData(others[:, ~erased], others[:, erased].toarray(), row)
    scores = np.full(len(erased), np.nan)
    scores[erased] = answer("--method", model.fit(data, context), data, row)[SCORE].ravel()
    return _with_reasons(scores, query)


def _with_reasons(scores: Floats, query: Query) -> Scored:
    """A predictor gives no account of itself, so the reason is that of the item cosine."""
    fans = query.catalogue.fans
    own, norms = fans[query.own], np.sqrt(np.maximum(query.popularity + query.keep_row, 1))

    def reason(item: int) -> str:
        # The user does not have the candidate, so their own row adds nothing to the counts.
        return goes_with(query, own @ fans[[item]].toarray()[0] / norms[query.own])

    return Scored(scores, reason)
