import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from features.scale import Scale
from features.yelp.fields import FIVE_STARS
from solution.predictor import SCORE, probability_columns
from solution.ratings.blend import FittedBlend
from solution.ratings.decisions import best_guess, offered_probabilities
from solution.stacking import EXPECTED, MetaFeatures
from validation.cases import Cases, History
from validation.metrics import COVERAGE, MAE, RMSE

UNEVEN = Scale(-10, 50, (-10.0, -0.5, 0.1, 50.0))
CONTINUOUS = Scale(-10, 10, (-10.0, 0.0, 10.0), discrete=False)


def median(probabilities, scale):
    cases = Cases.plain(np.arange(len(probabilities)))
    return best_guess(np.array(probabilities), MAE, cases, scale)


def meta_of(scale, **predictions):
    return MetaFeatures(predictions, {}, Cases.plain(np.arange(1)), scale)


def test_coverage_is_decided_by_the_likely_ranks_and_not_by_the_mean():
    # Among 1, 1, 3, 3, 5, 5, a 3 ranks near neither a 1 nor a 5, while 2.5 and 3.5 each reach one.
    history = History(np.array([1.0, 3.0, 5.0]), np.array([[2, 2, 2]]))
    probabilities = np.array(
        [[0.4, 0, 0, 0, 0.6], [0.35, 0.2, 0, 0, 0.45], [0.45, 0, 0, 0.2, 0.35]]
    )
    cases = Cases.plain(np.array([0]), history).take(np.zeros(3, int))
    decided = best_guess(probabilities, COVERAGE, cases, FIVE_STARS)
    assert decided[EXPECTED] == pytest.approx([3.4, 3.0, 3.0])
    assert list(decided[SCORE]) == [3.5, 2.5, 3.5]


@given(arrays(float, 4, elements=st.floats(0.01, 1)))
def test_for_mae_no_value_has_a_smaller_expected_error_than_the_chosen_level(odds):
    probabilities, levels = odds / odds.sum(), np.array(UNEVEN.levels)
    decided = median([probabilities], UNEVEN)
    rivals = np.union1d(levels, np.linspace(-10, 50, 61))
    least = (np.abs(rivals[:, None] - levels) @ probabilities).min()
    assert decided[SCORE][0] in UNEVEN.levels
    assert np.abs(decided[SCORE][0] - levels) @ probabilities == pytest.approx(least)
    assert decided[EXPECTED] == pytest.approx([probabilities @ levels], abs=1e-5)


def test_on_a_continuous_scale_the_median_lies_between_the_levels():
    # The three levels stand for -10..-5, -5..5 and 5..10.
    rows = [[0.25, 0.5, 0.25], [0.4, 0.4, 0.2], [0.5, 0, 0.5], [1.0, 0, 0], [0.1, 0.1, 0.8]]
    assert median(rows, CONTINUOUS)[SCORE] == pytest.approx([0, -2.5, -5, -7.5, 6.875])


def test_probabilities_are_averaged_over_the_predictors_that_give_any():
    plain = {SCORE: np.zeros(1)}
    first, second = (plain | probability_columns(np.eye(11)[:, [level]]) for level in (2, 10))
    scale = Scale.of(np.arange(11.0))
    offered = offered_probabilities(meta_of(scale, first=first, plain=plain, second=second))
    assert offered.tolist() == [[0, 0, 0.5, 0, 0, 0, 0, 0, 0, 0, 0.5]]
    assert offered_probabilities(meta_of(scale, plain=plain)) is None


@pytest.mark.parametrize(
    ("scale", "metric", "decided"), [(UNEVEN, MAE, 0.1), (UNEVEN, RMSE, 7), (CONTINUOUS, MAE, 7)]
)
def test_without_probabilities_mae_takes_the_nearest_real_level(scale, metric, decided):
    meta = meta_of(scale, plain={SCORE: np.array([7.0])})
    assert FittedBlend(weights={"plain": 1}).decide(meta, metric) == {SCORE: decided, EXPECTED: 7}
