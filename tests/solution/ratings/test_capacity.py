import pytest

from solution.ratings import capacity
from solution.ratings.kind import suits


def filled(size):
    return [(user, item, 3.0) for user in range(size) for item in range(size)]


@pytest.mark.parametrize(("size", "rank"), [(10, 6), (40, 12), (100, 32), (200, 64)])
def test_the_rank_follows_the_ratings_behind_each_row_of_factors(rating_data, size, rank):
    data = rating_data(filled(size))
    assert capacity.support(data) == pytest.approx(size / 2)
    fast, full, best = (f(data)["bayes"] for f in (capacity.fast, capacity.full, capacity.best))
    assert fast["rank"] < full["rank"] == best["rank"] == rank
    assert fast["sweeps"] < full["sweeps"] < best["sweeps"]
    assert suits("history", data) == (rank < 32)


def test_a_tail_of_users_with_one_rating_does_not_starve_a_dense_core(rating_data):
    tail = [(100 + user, user % 100, 3.0) for user in range(4000)]
    assert capacity.rank_for(rating_data(filled(100) + tail)) == 32
