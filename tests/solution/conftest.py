import numpy as np
import polars as pl
import pytest
from threadpoolctl import threadpool_limits

from features.builders.groups import COLUMN_GROUPS
from features.dataset import Dataset
from features.ids import CODE, Ids
from features.sides import Field, Sides
from features.yelp.fields import BUSINESS_SCHEMA, FIVE_STARS, USER_SCHEMA
from features.yelp.profiles import spread
from features.yelp.sides import YelpSides
from solution.predictor import SCORE, Context


@pytest.fixture(scope="module", autouse=True)
def one_blas_thread():
    """As in a real run. On a busy machine, more threads only wait for each other."""
    with threadpool_limits(1, "blas"):
        yield


def pairs_of(rows):
    return pl.DataFrame(rows, {"user": CODE, "item": CODE}, orient="row")


def ratings_of(rows):
    return pl.DataFrame(rows, {"user": CODE, "item": CODE, "rating": pl.Float64}, orient="row")


def side_of(known, side, columns):
    """The ids, which are the codes as text, and the profiles of the first so many."""
    profiles = pl.DataFrame(columns).with_row_index(side).cast({side: CODE})
    size = max(known[side].max() + 1, len(profiles))
    return Ids(side, pl.Series(range(size))), profiles if columns else None


@pytest.fixture(scope="session")
def rating_data():
    """Data from (user, item, rating) rows and side columns. The last codes are for strangers."""

    def rating_data(rows, users=None, items=None, scale=FIVE_STARS):
        known, given = ratings_of(rows), {"user": users or {}, "item": items or {}}
        tables = (Ids.table(*side_of(known, side, columns)) for side, columns in given.items())
        fields = (Field(side, name, COLUMN_GROUPS[side]) for side in given for name in given[side])
        return Dataset(known, pairs_of([]), Sides(*tables, tuple(fields)), scale)

    return rating_data


@pytest.fixture(scope="session")
def yelp_data():
    """The same, where the columns are fields of Yelp's profiles."""

    def yelp_data(rows, users=None, items=None):
        known = ratings_of(rows)
        sides = YelpSides.of(
            users=spread(*side_of(known, "user", users), USER_SCHEMA),
            items=spread(*side_of(known, "item", items), BUSINESS_SCHEMA),
        )
        return Dataset(known, pairs_of([]), sides, FIVE_STARS)

    return yelp_data


@pytest.fixture
def ask():
    """A model's own scores for (user, item) pairs, before any clipping or fallback."""

    def ask(model, data, pairs):
        answer = model.fit(data, Context())(pairs_of(pairs))
        return np.asarray(answer[SCORE] if isinstance(answer, dict) else answer)

    return ask
