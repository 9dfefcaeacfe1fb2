import numpy as np

from validation.cases import MOST_LEVELS, History


def test_finely_fractional_ratings_share_levels_and_lose_their_own():
    ratings = np.random.default_rng(0).uniform(1, 5, 1000)
    raters = np.arange(1000) % 10
    history = History.of(raters[:10], raters, ratings, own=ratings[:10])
    assert history.counts.shape == (10, MOST_LEVELS)
    assert history.counts.min() == 0
    assert history.counts.sum(axis=1).tolist() == [99] * 10
