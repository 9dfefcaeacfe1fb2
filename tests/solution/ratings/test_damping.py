import numpy as np
import pytest

from solution.ratings.damping import damped


@pytest.fixture
def calm():
    """Thirty users by twenty items, with ratings of 3.5 and 4.5 like a chessboard."""
    return 3.5 + np.add.outer(np.arange(30), np.arange(20)) % 2


def damped_table(rating_data, table, strength):
    data = rating_data([(user, item, rating) for (user, item), rating in np.ndenumerate(table)])
    return damped(data, strength).target.reshape(table.shape)


def test_ordinary_ratings_are_left_alone(rating_data, calm):
    np.testing.assert_array_equal(damped_table(rating_data, calm, 1), calm)


def test_an_outlying_rating_is_drawn_in_by_the_strength(rating_data, calm):
    calm[0, 0] = 1
    none, half, full = (damped_table(rating_data, calm, strength) for strength in (0, 0.5, 1))
    # The bias model expects about 3.8, and the typical residual is about 0.5.
    assert full[0, 0] == pytest.approx(3.8 - 2 * 0.5, abs=0.05)
    assert (none[0, 0], half[0, 0]) == pytest.approx((1, (1 + full[0, 0]) / 2))
    np.testing.assert_array_equal(full[1:], calm[1:])


def test_an_erratic_rater_is_calmed_though_no_one_rating_is_outlying(rating_data, calm):
    calm[0] = 4 + (calm[0] - 4) * 1.9
    full = damped_table(rating_data, calm, 1)
    assert full[0].std() == pytest.approx(0.71, abs=0.02)
    assert full[0].mean() == pytest.approx(4)
