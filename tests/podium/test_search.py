"""The order and the pruning of trials, under made-up scores."""

import math
import random
from contextlib import suppress
from itertools import count

import optuna
import pytest

from podium.tuning.search import Budget, Search, open_study, run_searches
from solution.ratings.bayes.model import Bayes
from solution.ratings.bias import Bias

MODELS = {"bayes": Bayes(), "bias": Bias()}


def noise(models):
    return [random.Random(repr(model)).random() for _, model in models]


def search(storage, trials, judge=noise, batch=2, names=MODELS):
    searches = [Search(open_study(storage, n, "files"), n, [MODELS[n]], 0) for n in names]
    shares = {"bayes": 2, "bias": 1}
    run_searches(searches, shares, judge, Budget(trials, math.inf), batch, lambda: None)
    return [[(t.params, t.value) for t in each.study.trials] for each in searches]


@pytest.fixture
def fresh():
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    return optuna.storages.InMemoryStorage


def test_a_resumed_search_ends_where_an_unbroken_one_does_on_any_cores(fresh):
    storage, calls = fresh(), count(1)

    def failing(models):
        if next(calls) % 6 == 0:
            raise KeyboardInterrupt
        return noise(models)

    for trials, batch in ((3, 1), (20, 3), (20, 8)):
        with suppress(KeyboardInterrupt):
            search(storage, trials, failing, batch)
    assert 3 < sum(map(len, search(storage, 0))) < 24
    assert search(storage, 24) == search(fresh(), 24, batch=1)


def test_on_random_scores_about_a_third_of_the_trials_is_pruned(fresh):
    (trials,) = search(fresh(), 60, names=["bayes"])
    assert 12 <= sum(score is None for _, score in trials) <= 28


def test_a_glimpse_is_a_shorter_fit_and_a_large_model_can_win(fresh):
    sweeps = set()

    def larger_is_better(models):
        sweeps.update(model.sweeps for _, model in models)
        return [model.rank for _, model in models]

    (trials,) = search(fresh(), 20, larger_is_better, names=["bayes"])
    assert sweeps == {33, 100}
    assert max(score or 0 for _, score in trials) > 64
