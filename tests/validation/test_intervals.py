import numpy as np
import pytest

from validation.cases import Cases
from validation.intervals import LikeRows, LikeUsers, paired_gain
from validation.matching import Matching
from validation.metrics import F1, RMSE


def squared_errors(rng, rows):
    return np.column_stack([rng.standard_normal(rows) ** 2, np.ones(rows)])


def test_the_interval_holds_the_score_of_other_rows_about_95_times_in_100():
    rng = np.random.default_rng(0)
    inside = 0
    for _ in range(150):
        estimate = LikeRows(test_size=100).estimate(RMSE, squared_errors(rng, 200))
        inside += estimate.low <= RMSE.from_totals(squared_errors(rng, 100).sum(0)) <= estimate.high
    assert 0.9 <= inside / 150 < 1


def test_five_heavy_users_get_the_estimate_and_the_spread_of_five_heavy_users():
    rng = np.random.default_rng(0)

    def tallies(activity):
        return np.column_stack([2 * rng.binomial(10, activity / 80), np.full(len(activity), 20)])

    pool, test = rng.geometric(0.08, 4000).clip(max=70), np.array([9, 30, 34, 46, 50])
    estimate = LikeUsers.by_activity(pool, test).estimate(F1, tallies(pool))
    scores = F1.from_totals(np.array([tallies(test).sum(axis=0) for _ in range(2000)]))
    assert estimate.value == pytest.approx(scores.mean(), abs=0.04)
    assert 0.9 <= np.mean((estimate.low <= scores) & (scores <= estimate.high)) < 0.995


def test_matching_weights_share_each_test_user_among_their_ties():
    matching = Matching.by_activity(np.repeat([3, 50, 7], 30), np.array([50, 50, 3]))
    assert matching.weights() == pytest.approx(np.repeat([1 / 30, 2 / 30, 0], 30))


def test_a_paired_gain_sees_a_small_steady_difference_and_not_a_random_one():
    rng = np.random.default_rng(0)
    truth, cases = np.zeros(3000), Cases.plain(np.arange(3000) // 3)
    errors = rng.standard_normal(3000)
    steady = paired_gain(RMSE, truth, errors * 0.99, errors, cases)
    assert steady.value == pytest.approx(0.01, abs=0.001)
    assert steady.low > 0
    assert not paired_gain(RMSE, truth, rng.permutation(errors), errors, cases).excludes_zero
    assert paired_gain(RMSE, truth, errors, errors * 0.99, cases).high < 0


def test_a_large_tests_heaviest_users_are_not_played_by_lighter_ones():
    activity = np.concatenate([np.full(1000, 5), np.arange(6, 30), [300, 301, 302]])
    tallies = np.column_stack([2.0 * activity * (activity > 100), 2.0 * activity])
    estimate = LikeUsers.by_activity(activity, activity).estimate(F1, tallies)
    assert estimate.value == pytest.approx(F1.from_totals(tallies.sum(axis=0)), abs=0.01)


@pytest.mark.parametrize(("rows", "claimed"), [(1, False), (9, False), (50, True)])
def test_fewer_than_ten_rows_give_no_interval(rows, claimed):
    rng = np.random.default_rng(0)
    errors, cases = rng.standard_normal((2, rows)), Cases.plain(np.arange(rows))
    visits = np.column_stack([rng.integers(0, 9, rows), np.full(rows, 10)])
    for estimate in (
        LikeRows(test_size=100).estimate(RMSE, squared_errors(rng, rows)),
        LikeUsers.by_activity(np.ones(rows), np.ones(5)).estimate(F1, visits),
        paired_gain(RMSE, np.zeros(rows), *errors, cases),
    ):
        assert np.isfinite(estimate.value)
        assert (estimate.interval is not None) == claimed


def test_many_rows_whose_weight_is_on_a_few_give_no_interval():
    weights = np.where(np.arange(500) < 3, 1000.0, 0.01)
    tallies = squared_errors(np.random.default_rng(0), 500)
    assert LikeRows(100, weights).estimate(RMSE, tallies).interval is None
