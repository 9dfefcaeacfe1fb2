import numpy as np
import polars as pl
import pytest

from features.yelp.builders import YELP_BUILDERS
from solution.baselines.usc_hybrid import UscHybrid
from solution.predictor import Context

USERS, ITEMS = 100, 60


def errors(yelp_data, ratings, average_stars, builders):
    """The errors on a fifth of the table, which is hidden."""
    table = [(user, item, rating) for (user, item), rating in np.ndenumerate(ratings)]
    data = yelp_data(table, users={"average_stars": average_stars})
    rows = np.flatnonzero(np.random.default_rng(1).random(ratings.size) < 0.2)
    predict = UscHybrid().fit(data.hold_out(rows), Context(0, builders))
    return predict(data.queries(rows)) - data.target[rows]


def test_neighbours_carry_it_without_side_tables(yelp_data):
    ratings = 3.0 + np.outer(np.resize([-1, 1], USERS), np.resize([-1, 1], ITEMS))
    assert np.abs(errors(yelp_data, ratings, np.full(USERS, 3.0), {})).max() < 0.05


def test_the_meta_learner_is_not_fooled_by_noise(yelp_data):
    """Fitted on its inputs' own rows, it would trust what they had memorised, and do worse."""
    rng = np.random.default_rng(0)
    ratings = rng.integers(1, 6, (USERS, ITEMS)) * 1.0
    missed = errors(yelp_data, ratings, rng.uniform(1, 5, USERS), YELP_BUILDERS)
    assert np.sqrt(np.mean(missed**2)) < 1.07 * ratings.std()


def test_profiles_tell_it_about_a_stranger(yelp_data):
    averages = np.resize([2.0, 4.0], 2002)
    # One rating a user, so the neighbours know nothing.
    rows = [(user, 0, rating) for user, rating in enumerate(averages[:-1])]
    data = yelp_data(rows, users={"average_stars": averages})
    pair = pl.DataFrame({"user": [2001], "item": [0]}, data.unlabelled.schema)
    assert UscHybrid().fit(data, Context(0, YELP_BUILDERS))(pair) == pytest.approx([4], abs=0.05)
