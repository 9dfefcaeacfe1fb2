from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from features.builders.groups import RATING_BUILDERS
from solution.baselines.usc_hybrid import UscHybrid
from solution.predictor import Context

USERS, BUSINESSES = 100, 60


def errors(rating_data, ratings, average_stars, builders):
    """The errors on a fifth of the table, which is hidden."""
    data = rating_data([(user, item, s) for (user, item), s in np.ndenumerate(ratings)])
    users = data.sides.users.with_columns(average_stars=np.append(average_stars, np.nan))
    data = replace(data, sides=replace(data.sides, users=users))
    rows = np.flatnonzero(np.random.default_rng(1).random(ratings.size) < 0.2)
    predict = UscHybrid().fit(data.hold_out(rows), Context(0, builders))
    return predict(data.queries(rows)) - data.target[rows]


def test_neighbours_carry_it_without_side_tables(rating_data):
    ratings = 3.0 + np.outer(np.resize([-1, 1], USERS), np.resize([-1, 1], BUSINESSES))
    assert np.abs(errors(rating_data, ratings, np.full(USERS, 3.0), {})).max() < 0.05


def test_the_meta_learner_is_not_fooled_by_noise(rating_data):
    """Fitted on its inputs' own rows, it would trust what they had memorised, and do worse."""
    rng = np.random.default_rng(0)
    ratings = rng.integers(1, 6, (USERS, BUSINESSES)) * 1.0
    missed = errors(rating_data, ratings, rng.uniform(1, 5, USERS), RATING_BUILDERS)
    assert np.sqrt(np.mean(missed**2)) < 1.07 * ratings.std()


def test_profiles_tell_it_about_a_stranger(rating_data):
    averages = np.resize([2.0, 4.0], 2002)
    # One rating a user, so the neighbours know nothing.
    data = rating_data([(user, 0, ratings) for user, ratings in enumerate(averages[:-1])])
    users = data.sides.users.with_columns(average_stars=averages)
    data = replace(data, sides=replace(data.sides, users=users))
    pair = pl.DataFrame({"user": [2001], "item": [0]}, data.unlabelled.schema)
    assert UscHybrid().fit(data, Context(0, RATING_BUILDERS))(pair) == pytest.approx([4], abs=0.05)
