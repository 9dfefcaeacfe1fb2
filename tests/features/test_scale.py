import numpy as np
import pytest

from features.scale import MOST_LEVELS, Scale

HALF_STARS = np.arange(1, 11) / 2


def test_a_few_distinct_ratings_are_the_levels():
    scale = Scale.of(np.tile(HALF_STARS[::-1], 3))
    assert scale == Scale(0.5, 5, tuple(HALF_STARS))
    assert str(scale) == "0.5 to 5, in 10 levels"


def test_stated_bounds_widen_the_range_and_add_no_level():
    scale = Scale.of(np.array([2.0, 4.0]), (0, 10))
    assert scale.levels == (2, 4)
    assert scale.clip(np.array([-1.0, 1.0, 11.0])).tolist() == [0, 1, 10]


def test_many_distinct_ratings_get_a_rising_grid_that_is_finest_where_they_crowd():
    scale = Scale.of(np.concatenate([np.arange(1.0, 101), np.full(5000, 100.0)]))
    assert str(scale) == "1 to 100, taken as continuous"
    assert (len(scale.levels), scale.levels[0], scale.levels[-1]) == (MOST_LEVELS, 1, 100)
    gaps = np.diff(scale.levels)
    assert 0 < gaps[-1] < gaps[0]


@pytest.mark.parametrize(("ratings", "unit"), [([1, 5], 1), ([-10, 3, 10], 5), ([7, 7], 1)])
def test_the_unit_is_a_quarter_of_the_range_and_never_zero(ratings, unit):
    assert Scale.of(np.array(ratings, float)).unit == unit


def test_the_nearest_level_heeds_uneven_gaps():
    scale = Scale.of(np.array([0.0, 1.0, 10.0]))
    assert scale.nearest(np.array([-3, 0.6, 5.4, 5.6, 99])).tolist() == [0, 1, 1, 2, 2]


def test_a_rating_between_two_levels_is_shared_so_that_its_mean_stays():
    scale = Scale.of(np.array([0.0, 1.0, 10.0]))
    shares = scale.shares(np.array([1.0, 10.0, 3.25]))
    assert shares.tolist() == [[0, 1, 0], [0, 0, 1], [0, 0.75, 0.25]]
