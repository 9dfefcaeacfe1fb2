"""The baselines, and the methods that each draw on one side table."""

import polars as pl
import pytest

from features.builders.groups import RATING_BUILDERS
from features.yelp.builders import YELP_BUILDERS
from solution.baselines.content import ContentBased
from solution.baselines.means import GlobalMean, MostPopular
from solution.baselines.social import Social
from solution.predictor import Context
from solution.ratings.bias import Bias
from solution.ratings.kind import PREDICTORS

# Every user and item has a mean of 3, so the biases are zero and a residual is the rating less 3.
BALANCED = [(0, 0, 5.0), (0, 1, 1.0), (1, 0, 1.0), (1, 1, 5.0), (2, 2, 3.0), (2, 3, 3.0)]


def test_global_mean_and_most_popular(rating_data, ask):
    data = rating_data([(0, 0, 5.0), (1, 0, 4.0), (0, 1, 3.0)])
    pairs = [(2, 0), (1, 1), (0, 2)]
    assert ask(GlobalMean(), data, pairs).tolist() == [4, 4, 4]
    assert ask(MostPopular(shrinkage=1), data, pairs) == pytest.approx([13 / 3, 3.5, 4])


def test_the_unshrunk_bias_model_adds_plain_means(rating_data, ask):
    data = rating_data([(0, 0, 5.0), (1, 0, 2.0), (0, 1, 2.0)])
    assert ask(Bias(shrunk=False), data, [(0, 0), (1, 1), (2, 0), (0, 2)]).tolist() == [
        4,
        1,
        3.5,
        3.5,
    ]


def test_content_follows_the_cosine_of_centred_tastes(rating_data, ask):
    data = rating_data(BALANCED, items={"categories": [["Thai"], ["Bars"]] * 2})
    scores = ask(ContentBased(reach=1, shrinkage=1e-9), data, [(0, 2), (0, 3), (0, 4), (3, 2)])
    assert scores == pytest.approx([3 + 0.5**0.5, 3 - 0.5**0.5, 3, 3])


def test_social_listens_to_friends_alone(rating_data, ask):
    data = rating_data(BALANCED, users={"friends": [[], [], [0]]})
    assert ask(Social(shrinkage=1), data, [(2, 0), (2, 1), (3, 0)]) == pytest.approx([4, 2, 3])


def test_a_stranger_borrows_the_generosity_of_friends(rating_data, ask):
    data = rating_data([(0, 0, 5.0), (1, 0, 1.0)], users={"friends": [[], [], [0]]})
    assert ask(Social(), data, [(2, 1)]) == pytest.approx([3 + 2 / 9])


@pytest.mark.parametrize("column", ["fans", "item_count"])
def test_demographic_knows_a_stranger_by_the_profile_alone(rating_data, column):
    data = rating_data(
        [(user, user % 3, 2.0 + 2 * (user % 2)) for user in range(200)],
        users={column: [user % 2 * 10.0 for user in range(201)]},
        items={"price": [1.0, 2.0, 3.0]},
    )
    pairs = pl.DataFrame({"user": [200, 200, 1], "item": [0, 1, 0]}, data.unlabelled.schema)

    def scores(builders):
        return PREDICTORS["demographic"].fit(data, Context(0, builders))(pairs)

    assert scores(RATING_BUILDERS) == pytest.approx([2, 2, 4], abs=0.05)
    assert scores({}).tolist() == [3, 3, 3]


def test_demographic_reads_a_users_totals_and_not_an_items(yelp_data):
    data = yelp_data(
        [(user, user % 2, 2.0 + 2 * (user % 2)) for user in range(200)],
        items={"average_stars": [2.0, 4.0]},
        users={"average_stars": [2.0, 4.0] * 100 + [2.0]},
    )
    pairs = pl.DataFrame({"user": [200, 200, 1], "item": [0, 1, 0]}, data.unlabelled.schema)
    scores = PREDICTORS["demographic"].fit(data, Context(0, YELP_BUILDERS))(pairs)
    assert scores == pytest.approx([2, 2, 4], abs=0.05)
