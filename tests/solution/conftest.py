import numpy as np
import polars as pl
import pytest

from features.dataset import Dataset
from features.sides import BUSINESS_SCHEMA, CODE, USER_SCHEMA, Sides
from solution.predictor import SCORE, Context


def pairs_of(rows):
    return pl.DataFrame(rows, {"user": CODE, "item": CODE}, orient="row")


@pytest.fixture
def rating_data():
    """Data from (user, item, ratings) rows. The last user and item have no rating."""

    def rating_data(rows, **tables):
        schema = {"user": CODE, "item": CODE, "ratings": pl.Float64}
        known = pl.DataFrame(rows, schema, orient="row")
        users = pl.DataFrame(schema=USER_SCHEMA).clear(known["user"].max() + 2)
        items = pl.DataFrame(schema=BUSINESS_SCHEMA).clear(known["item"].max() + 2)
        return Dataset(known, pairs_of([]), Sides(users, items, **tables))

    return rating_data


@pytest.fixture
def ask():
    """A model's own scores for (user, item) pairs, before any clipping or fallback."""

    def ask(model, data, pairs):
        answer = model.fit(data, Context())(pairs_of(pairs))
        return np.asarray(answer[SCORE] if isinstance(answer, dict) else answer)

    return ask
