import numpy as np
import polars as pl
import pytest

from validation.holdouts import Holdout
from validation.metrics import RMSE
from validation.splitters.splitter import Splitter

PLACE = pl.int_range(pl.len())


def random_holdout(data):
    fold = Splitter().holdout(data)
    return Holdout.of(fold.train, data.known[fold.rows], data, data.unlabelled, Splitter())


def interval(holdout):
    tallies = np.column_stack([holdout.rows["rating"], np.ones(len(holdout.rows))])
    return holdout.resampler.estimate(RMSE, tallies).interval


def test_a_random_test_needs_no_weights(parted):
    holdout = random_holdout(parted(PLACE % 10 == 0, dated=False)[0])
    assert set(holdout.reweighting.weights) == {1}
    assert interval(holdout)


def test_weights_move_the_mix_of_users_to_the_tests(parted):
    """With the same number from each user, a test has far more of the light ones."""
    data, test = parted((PLACE.over("user") < 3) & (pl.len().over("user") > 6), dated=False)
    holdout, activity = random_holdout(data), np.log1p(data.counts("user", data.known))
    ours, wanted = activity[holdout.queries["user"]], activity[test["user"]].mean()
    weights = holdout.reweighting.weights
    assert weights.mean() == pytest.approx(1)
    assert weights.min() >= 0
    assert abs(np.average(ours, weights=weights) - wanted) < abs(ours.mean() - wanted) / 3
    assert holdout.effective_rows < len(holdout.rows)
    assert interval(holdout)


def test_no_interval_is_claimed_when_no_held_out_row_is_like_the_tests(parted):
    holdout = random_holdout(parted(pl.col("user") % 10 == 0, dated=False)[0])
    assert "users" in holdout.reweighting.lacking
    assert interval(holdout) is None
    assert "no interval is claimed" in holdout.notes[0]
