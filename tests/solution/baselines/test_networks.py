from dataclasses import replace

import numpy as np
import pytest

from solution.baselines.networks.model import Network
from solution.predictor import PROBABILITY, SCORE, Context
from solution.ratings.bias import Bias

USERS, ITEMS = 40, 400


@pytest.fixture
def split(rating_data):
    """Even users like Thai food and odd ones bars. Asked: ten items that nobody rated."""
    ratings = 3.0 + np.outer(np.resize([1, -1], USERS), np.resize([1, -1], ITEMS))
    rows = [(user, item, s) for (user, item), s in np.ndenumerate(ratings)]
    data = rating_data(rows, items={"categories": [["Thai"], ["Bars"]] * (ITEMS // 2)})
    asked = np.flatnonzero(data.known["item"] < 10)
    return data.hold_out(asked), data.target[asked]


@pytest.mark.parametrize("classify", [False, True])
def test_ids_and_categories_find_a_taste_that_biases_cannot(split, ask, classify):
    data, truth = split
    network = Network(classify, id_penalty=1, learning_rate=0.01)

    def error(model):
        return np.abs(ask(model, data, data.unlabelled.rows()) - truth).mean()

    assert error(Bias()) == pytest.approx(1)
    assert error(network) < 0.35
    assert error(replace(network, categories=False, epochs=2)) > 0.9


def test_the_softmax_gives_probabilities_whose_mean_is_the_score(split):
    data, _ = split
    answer = Network(classify=True, epochs=1).fit(data, Context())(data.unlabelled)
    probabilities = np.column_stack([answer[f"{PROBABILITY}{level}"] for level in range(5)])
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert probabilities[:, [0, 2, 4]].max() < 0.01
    assert answer[SCORE] == pytest.approx(probabilities @ np.arange(1, 6))


def test_early_stopping_keeps_it_from_learning_noise(split, ask):
    noise = np.random.default_rng(0).uniform(1, 5, len(split[0].known))
    data = replace(split[0], known=split[0].known.with_columns(rating=noise))
    pairs = data.known.select("user", "item").rows()
    learnt = ask(Network(penalty=0.1, id_penalty=0.1, epochs=200), data, pairs)
    assert learnt.std() < noise.std() / 10


@pytest.mark.parametrize("classify", [False, True])
def test_whole_levels_are_handed_in_as_in_the_study(split, ask, classify):
    data, truth = split
    network = Network(classify, id_penalty=1, learning_rate=0.01, whole=True)
    assert ask(network, data, data.unlabelled.rows()).tolist() == truth.tolist()
