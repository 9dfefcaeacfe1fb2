"""What every registered predictor must do, on data with planted tastes."""

from dataclasses import is_dataclass, replace
from functools import cache

import numpy as np
import polars as pl
import pytest
from podium.tasks import load_task

from features.dataset import Dataset, VisitData
from podium.options import Options
from solution.fits import Fit, run_fit
from solution.predictor import SCORE, Context
from solution.settings import Choice, allowed_values, configure, search_space, settings_of

REGISTERED = [(task, name) for task in ("ratings", "visits") for name in load_task(task).predictors]
# These ignore one side of the pair, or the biases, so they need only come near the mean.
BASELINES = {"mean", "demographic", "usc-neighbours"}

every_predictor = pytest.mark.parametrize(("task", "name"), REGISTERED)


@cache
def competition(folder):
    return load_task(folder.name).load(folder, Options())


def quick(task, name):
    """The predictor with less of whatever only trades time for score."""
    model = load_task(task).predictors[name]
    efforts = {"sweeps": 20, "rounds": 30}
    return configure(model, {k: v for k, v in efforts.items() if k in settings_of(model)})


def scores(task, model, data):
    fit = Fit("model", model, Context(0, load_task(task).builders))
    return run_fit(fit, data).columns[SCORE]


@cache
def usual_scores(folder, name):
    return scores(folder.name, quick(folder.name, name), competition(folder).graded.data)


@every_predictor
def test_settings_are_frozen_and_within_their_own_limits(task, name):
    model = load_task(task).predictors[name]
    assert is_dataclass(model)
    assert type(model).__dataclass_params__.frozen
    for setting, allowed in allowed_values(model).items():
        assert getattr(model, setting) in allowed


@every_predictor
def test_finds_the_planted_tastes(sample, task, name):
    contest = competition(sample / task)
    predicted, truth = usual_scores(sample / task, name)[contest.graded.rows], contest.truth
    assert predicted.shape == truth.shape
    if task == "visits":
        assert predicted[truth > 0].mean() > predicted[truth == 0].mean() + predicted.std() / 4
        return
    assert ((predicted >= 1) & (predicted <= 5)).all()
    error = np.mean((predicted - truth) ** 2)
    error_of_the_mean = np.mean((contest.graded.data.target.mean() - truth) ** 2)
    assert error < error_of_the_mean * (1.1 if name in BASELINES else 0.97)


@every_predictor
def test_same_seed_gives_the_same_bytes(sample, task, name):
    data = replace(competition(sample / task).graded.data)
    again = scores(task, quick(task, name), data)
    assert again.tobytes() == usual_scores(sample / task, name).tobytes()


@every_predictor
def test_an_answer_does_not_depend_on_its_batch(sample, task, name):
    data = competition(sample / task).graded.data
    predict = quick(task, name).fit(data, Context(0, load_task(task).builders))

    def answer(rows):
        answered = predict(data.unlabelled[np.array(rows, int)])
        return answered[SCORE] if isinstance(answered, dict) else answered

    together = answer(range(40))
    np.testing.assert_allclose(answer([7, 3, 7]), together[[7, 3, 7]], rtol=1e-4, atol=1e-5)
    assert len(answer([])) == 0


@every_predictor
def test_copes_with_tiny_flat_data_and_strangers(sample, task, name):
    data = competition(sample / task).graded.data
    if task == "visits":
        tiny = VisitData(data.visible[:4] * 0, data.target[:4] * 0, data.unlabelled[:3])
        assert np.isfinite(scores(task, quick(task, name), tiny)).all()
    else:
        known = data.known.head(4).with_columns(ratings=pl.lit(4.0))
        tiny = Dataset(known, data.unlabelled.head(30), data.sides.without_totals())
        assert abs(np.median(scores(task, quick(task, name), tiny)) - 4) <= 0.75


def _distinct_settings():
    """Each class's settings once, though several names may register it."""
    seen = {}
    for task, name in REGISTERED:
        model = load_task(task).predictors[name]
        for setting in search_space(model):
            seen.setdefault((type(model), setting), (task, name, setting))
    return list(seen.values())


@pytest.mark.parametrize(("task", "name", "setting"), _distinct_settings())
def test_each_searched_setting_changes_the_result(sample, task, name, setting):
    model = quick(task, name)
    allowed, usual = search_space(model)[setting], getattr(model, setting)
    values = allowed if isinstance(allowed, Choice) else (allowed.low, allowed.high)
    changed = configure(model, {setting: next(value for value in values if value != usual)})
    other = scores(task, changed, competition(sample / task).graded.data)
    assert not np.array_equal(other, usual_scores(sample / task, name))
