"""The models find the parameters that made the data."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from features.biases import Biases
from features.scale import Scale
from features.yelp.builders import YELP_BUILDERS
from solution.predictor import PROBABILITY, Context
from solution.ratings.bayes.model import Bayes

USERS, ITEMS, ASKED = 150, 80, 1000


class Planted:
    def __init__(self, yelp_data):
        rng = np.random.default_rng(0)
        self.user_bias, self.item_bias = (
            rng.normal(0, 0.5, USERS),
            rng.normal(0, 0.5, ITEMS),
        )
        self.noise = rng.choice([0.3, 0.9], USERS)
        self.taste = rng.normal(0, 0.6, (USERS, 2)) @ rng.normal(0, 0.6, (2, ITEMS))
        users, items = np.divmod(rng.permutation(USERS * ITEMS)[:7000], ITEMS)
        latent = self.user_bias[users] + self.item_bias[items] + self.taste[users, items]
        ratings = np.digitize(latent + rng.normal(0, self.noise[users]), [-1.5, -0.8, 0, 0.9]) + 1.0
        self.rows = pl.DataFrame({"user": users, "item": items}).cast(pl.Int32)
        self.rows = self.rows.with_columns(rating=ratings)
        self.truth, self.users, self.items = ratings[:ASKED], users[:ASKED], items[:ASKED]
        self.data = yelp_data(self.rows.rows()).hold_out(np.arange(ASKED))


@pytest.fixture(scope="module")
def planted(yelp_data):
    return Planted(yelp_data)


either_sampler = pytest.mark.parametrize("rank", [6, 16], ids=["singly", "side by side"])


def answer(data, pairs=None, rank=6):
    predict = Bayes(rank=rank, sweeps=60, noise_prior=4.0).fit(data, Context(0, YELP_BUILDERS))
    return predict(data.unlabelled if pairs is None else pairs)


def correlation(first, second):
    return np.corrcoef(first, second)[0, 1]


def test_the_bias_model_recovers_the_biases(planted):
    biases = Biases.fit(planted.data.known, planted.data.shape)
    assert correlation(biases.user[:USERS], planted.user_bias) > 0.92
    assert correlation(biases.item[:ITEMS], planted.item_bias) > 0.95


@either_sampler
def test_bayes_recovers_biases_tastes_and_noise_levels(planted, rank):
    found = answer(planted.data, rank=rank)
    assert correlation(found["user_bias"], planted.user_bias[planted.users]) > 0.92
    assert correlation(found["item_bias"], planted.item_bias[planted.items]) > 0.95
    taste = found["latent"] - found["user_bias"] - found["item_bias"]
    assert correlation(taste, planted.taste[planted.users, planted.items]) > 0.8
    assert correlation(1 / found["sharpness"], planted.noise[planted.users]) > 0.8


@either_sampler
def test_bayes_probabilities_are_calibrated(planted, rank):
    found = answer(planted.data, rank=rank)
    probabilities = np.column_stack([found[f"{PROBABILITY}{level}"] for level in range(5)])
    happened = planted.truth[:, None] == np.arange(1, 6)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-4)
    for likely in (probabilities < 0.2, probabilities > 0.5):
        assert happened[likely].mean() == pytest.approx(probabilities[likely].mean(), abs=0.06)


def test_exact_totals_give_away_a_users_only_hidden_rating(planted, yelp_data):
    totals = planted.rows.group_by("user").agg(
        review_count=pl.len().cast(pl.Float64), average_stars=pl.col("rating").mean().round(2)
    )
    everything = yelp_data(planted.rows.rows(), users=totals.sort("user").drop("user").to_dict())
    hidden = np.unique(planted.rows["user"], return_index=True)[1]
    data = everything.hold_out(hidden)

    def error(data):
        return np.sqrt(np.mean((answer(data)["score"] - everything.target[hidden]) ** 2))

    assert error(data) < 0.3 < 0.6 < error(replace(data, sides=data.sides.without_totals()))


@either_sampler
def test_bayes_answers_for_pairs_that_it_was_not_told_of(planted, rank):
    untold = replace(planted.data, unlabelled=planted.data.unlabelled.clear())
    scores = answer(untold, planted.data.unlabelled, rank)["score"]
    assert correlation(scores, answer(planted.data, rank=rank)["score"]) > 0.98


def test_a_high_rank_finds_many_factors_in_continuous_ratings(rating_data):
    rng, noise = np.random.default_rng(0), 4.0
    users, items = np.divmod(rng.permutation(200 * 150)[:24_000], 150)
    tastes = rng.normal(0, 1.5, (200, 14)) @ rng.normal(0, 1.5, (14, 150))
    ratings = 50 + tastes[users, items] + rng.normal(0, noise, len(users))
    rows = list(zip(users.tolist(), items.tolist(), ratings.tolist(), strict=True))
    data = rating_data(rows, scale=Scale.of(ratings)).hold_out(np.arange(ASKED))

    def error(rank):
        scores = Bayes(rank=rank, sweeps=60).fit(data, Context())(data.unlabelled)["score"]
        return np.sqrt(np.mean((scores - ratings[:ASKED]) ** 2))

    assert error(32) < 1.25 * noise < 1.5 * noise < error(6)
