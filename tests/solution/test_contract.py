"""What every registered predictor must do, on data with planted tastes."""

from dataclasses import is_dataclass, replace
from functools import cache

import numpy as np
import polars as pl
import pytest

from features.builders.groups import RATING_BUILDERS
from features.scale import Scale
from features.visit_data import VisitData
from podium.competitions import COMPETITIONS
from podium.options import Options
from solution.fits import Fit, answer, run_fit
from solution.predictor import SCORE, Context
from solution.settings import Choice, allowed_values, configure, search_space, settings_of

PREDICTORS = {task: COMPETITIONS[task].kind.predictors for task in ("stars", "visits")}
REGISTERED = [(task, name) for task, predictors in PREDICTORS.items() for name in predictors]
# These ignore one side of the pair, or the biases, so they need only come near the mean.
BASELINES = {"mean", "demographic", "usc-neighbours"}

every_predictor = pytest.mark.parametrize(("task", "name"), REGISTERED)


@cache
def split(folder):
    return COMPETITIONS[folder.name].split(folder, Options())


def quick(task, name):
    """The predictor with less of whatever only trades time for score."""
    model = PREDICTORS[task][name]
    efforts = {"sweeps": 20, "rounds": 30, "epochs": 20}
    usual = settings_of(model)
    return configure(model, {k: min(v, usual[k]) for k, v in efforts.items() if k in usual})


def context(task):
    return Context(0, COMPETITIONS[task].builders)


def scores(task, model, data):
    return run_fit(Fit("model", model, context(task)), data).columns[SCORE]


@cache
def usual_fit(folder, name):
    fit = Fit(name, quick(folder.name, name), context(folder.name))
    return run_fit(fit, split(folder).train)


def usual_scores(folder, name):
    return usual_fit(folder, name).columns[SCORE]


@every_predictor
def test_settings_are_frozen_and_within_their_own_limits(task, name):
    model = PREDICTORS[task][name]
    assert is_dataclass(model)
    assert type(model).__dataclass_params__.frozen
    for setting, allowed in allowed_values(model).items():
        assert getattr(model, setting) in allowed


@every_predictor
def test_finds_the_planted_tastes(sample, task, name):
    made = split(sample / task)
    predicted, truth = usual_scores(sample / task, name)[made.validation.rows], made.truth
    assert predicted.shape == truth.shape
    if task == "visits":
        assert predicted[truth > 0].mean() > predicted[truth == 0].mean() + predicted.std() / 4
        return
    assert ((predicted >= 1) & (predicted <= 5)).all()
    error = np.mean((predicted - truth) ** 2)
    error_of_the_mean = np.mean((made.train.target.mean() - truth) ** 2)
    assert error < error_of_the_mean * (1.1 if name in BASELINES else 0.97)


@every_predictor
def test_same_seed_gives_the_same_bytes(sample, task, name):
    data = replace(split(sample / task).train)
    again = scores(task, quick(task, name), data)
    assert again.tobytes() == usual_scores(sample / task, name).tobytes()


@every_predictor
def test_an_answer_does_not_depend_on_its_batch(sample, task, name):
    data = split(sample / task).train
    predict = usual_fit(sample / task, name).fitted

    def ask(rows):
        answered = predict(data.unlabelled[np.array(rows, int)])
        return answered[SCORE] if isinstance(answered, dict) else answered

    together = ask(range(40))
    np.testing.assert_allclose(ask([7, 3, 7]), together[[7, 3, 7]], rtol=1e-4, atol=1e-5)
    assert len(ask([])) == 0


@every_predictor
def test_copes_with_tiny_flat_data_and_strangers(sample, task, name):
    data = split(sample / task).train
    if task == "visits":
        tiny = VisitData(data.visible[:4] * 0, data.target[:4] * 0, data.unlabelled[:3])
        assert np.isfinite(scores(task, quick(task, name), tiny)).all()
    else:
        known = data.known.head(4).with_columns(rating=pl.lit(4.0))
        tiny = replace(
            data,
            known=known,
            unlabelled=data.unlabelled.head(30),
            sides=data.sides.without_totals(),
        )
        assert abs(np.median(scores(task, quick(task, name), tiny)) - 4) <= 0.75


@pytest.fixture(scope="module", params=[(-10, 10, 2), (1, 100, 0)], ids=["-10..10", "1..100"])
def other_scale(request, rating_data):
    """No side tables. The answers of the unlabelled pairs, and the data."""
    low, high, decimals = request.param
    rng = np.random.default_rng(0)
    users, items = np.divmod(rng.permutation(60 * 40)[:1800], 40)
    latent = rng.normal(0, 0.1, 60)[users] + rng.normal(0, 0.2, 40)[items]
    shares = (0.55 + latent + rng.normal(0, 0.08, len(users))).clip(0, 1)
    ratings = (low + shares * (high - low)).round(decimals)
    rows = list(zip(users.tolist(), items.tolist(), ratings.tolist(), strict=True))
    data = rating_data(rows, scale=Scale.of(ratings[300:], (low, high)))
    return ratings[:300], data.hold_out(np.arange(300))


@pytest.mark.parametrize("name", PREDICTORS["stars"])
def test_serves_any_scale_without_side_tables_and_for_ids_never_seen(other_scale, name):
    truth, data = other_scale
    predict = quick("stars", name).fit(data, Context(0, RATING_BUILDERS))

    def ask(pairs):
        return answer(name, predict, data, pairs)[SCORE]

    error, spread = np.sqrt(np.mean((ask(data.unlabelled) - truth) ** 2)), truth.std()
    # Without side tables, the hybrid has only the USC neighbours to go on.
    assert error < spread * (1.05 if name in (*BASELINES, "usc-hybrid") else 0.75)

    ids = pl.DataFrame({"user_id": ["new", "new", "0"], "item_id": ["new", "0", "new"]})
    strangers = ask(data.sides.encode(ids))
    assert ((strangers > data.scale.low) & (strangers < data.scale.high)).all()
    # The USC methods fall back on a fixed point of the scale.
    near = spread if name.startswith("usc") else spread / 2
    assert strangers[0] == pytest.approx(data.target.mean(), abs=near)


@pytest.mark.parametrize("name", ["bayes", "softmax", "lightgbm", "usc-hybrid"])
def test_a_scale_of_one_level_gives_that_level(rating_data, name):
    rows = [(user, item, 7.0) for user in range(6) for item in range(5)]
    data = rating_data(rows, scale=Scale.of(np.array([7.0]), (0, 10))).hold_out(np.arange(3))
    assert scores("ratings", quick("stars", name), data) == pytest.approx(7, abs=0.1)


def _distinct_settings():
    """Each class's settings once, though several names may register it."""
    seen = {}
    for task, name in REGISTERED:
        model = PREDICTORS[task][name]
        for setting in search_space(model):
            seen.setdefault((type(model), setting), (task, name, setting))
    return list(seen.values())


@pytest.mark.parametrize(("task", "name", "setting"), _distinct_settings())
def test_each_searched_setting_changes_the_result(sample, task, name, setting):
    model = quick(task, name)
    allowed, usual = search_space(model)[setting], getattr(model, setting)
    values = allowed if isinstance(allowed, Choice) else (allowed.low, allowed.high)
    changed = configure(model, {setting: next(value for value in values if value != usual)})
    other = scores(task, changed, split(sample / task).train)
    assert not np.array_equal(other, usual_scores(sample / task, name))
