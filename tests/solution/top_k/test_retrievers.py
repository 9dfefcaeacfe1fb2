"""What every registered retriever must do, and the formula of each."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from podium.competitions import detect
from podium.options import Options
from solution.predictor import Context
from solution.settings import allowed_values, configure, search_space
from solution.top_k.contrastive import Contrastive
from solution.top_k.counts import Habits, Popular
from solution.top_k.kind import PREDICTORS, TOP_K, cases
from solution.top_k.neighbours import GraphFilter, ItemNeighbours
from solution.top_k.retrieval import retrieve
from validation.ranking import at_cutoff

# These act only together with another setting, or in a task with repeats.
NEEDED = {"powers": {"smoothing": 1.0}, "recency": {"popularity": 1.0}}
PERSONAL = [name for name in PREDICTORS if name not in ("habits", "popular")]


@pytest.fixture(scope="module")
def split(sample):
    return detect(sample / "top-k", Options()).split(sample / "top-k", Options())


@pytest.fixture(scope="module")
def small(log_of):
    rng = np.random.default_rng(0)
    return log_of([rng.choice(15, rng.integers(2, 7), replace=False) for _ in range(25)])


def lists(model, log, users=None):
    users = log.unlabelled if users is None else users
    return retrieve("model", model.fit(log, Context()), log, users)


def scores(model, log):
    return model.fit(log, Context())(log.unlabelled).dense()[:, :-1]


@pytest.mark.parametrize("name", PERSONAL)
def test_finds_the_planted_tastes(split, name):
    log, metric = split.train, at_cutoff("recall", 20)
    found = lists(PREDICTORS[name], log)["item"]
    by_chance = 20 / log.listable.sum()
    assert metric.score(split.truth, found, cases(log, log.unlabelled)) > 1.5 * by_chance


@pytest.mark.parametrize("name", PREDICTORS)
def test_lists_are_repeatable_ranked_and_free_of_the_users_own_items(split, name):
    log, model = split.train, PREDICTORS[name]
    found = lists(model, log)
    rows, places = (found["item"] >= 0).nonzero()
    users = log.unlabelled["user"].to_numpy()
    assert not log.matrix.toarray()[users[rows], found["item"][rows, places]].any()
    assert not (np.diff(found["score"], axis=1) > 0).any()
    some = lists(model, replace(log), log.unlabelled[[7, 3, 7]])
    np.testing.assert_allclose(some["score"], found["score"][[7, 3, 7]], rtol=1e-4, atol=1e-5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [name for name in PREDICTORS if name != "content"])
@pytest.mark.parametrize("histories", [[[0], [1], []], [[0, 1], [0, 1]], [[0]] * 3])
def test_copes_with_a_tiny_log_and_a_stranger(log_of, name, histories):
    log = log_of(histories, items=3)
    found = lists(PREDICTORS[name], log, pl.DataFrame({"user": [len(histories)]}))["item"]
    assert set(found[0]) <= {-1, *log.known["item"]}


@pytest.mark.parametrize(
    ("name", "setting"), [(n, s) for n, model in PREDICTORS.items() for s in search_space(model)]
)
def test_each_searched_setting_changes_the_scores(split, name, setting):
    model, log = PREDICTORS[name], replace(split.train, repeats=True)
    wanted = {"steps": 3, **NEEDED.get(setting, {})}
    model = configure(model, {k: v for k, v in wanted.items() if k in allowed_values(model)})
    allowed = search_space(model)[setting]
    value = allowed.high if getattr(model, setting) == allowed.low else allowed.low
    before, after = (
        lists(each, log)["score"] for each in (model, replace(model, **{setting: value}))
    )
    assert not np.array_equal(before, after, equal_nan=True)


@pytest.mark.parametrize("preset", TOP_K.presets.values())
def test_each_grid_holds_the_value_that_it_starts_from(preset):
    for name, grid in preset.grids.items():
        model = configure(PREDICTORS[name], preset.settings.get(name, {}))
        for setting, values in grid.items():
            assert getattr(model, setting) in values
            assert all(value in allowed_values(model)[setting] for value in values)


def test_the_graph_filter_is_its_matrix_product_when_nothing_is_pruned(small):
    matrix = small.matrix.toarray()[:-1, :-1]
    users, items = matrix.sum(axis=1), matrix.sum(axis=0)
    inward, outward = (matrix * items**-0.5).T * users**-0.6, matrix * items**-0.3
    others = 1 - np.eye(len(users))
    first = matrix @ inward * others
    assert scores(GraphFilter(), small) == pytest.approx(first @ outward, rel=1e-4)
    second = first @ outward @ inward * others
    second *= (2 * first.sum(axis=1) / second.sum(axis=1))[:, None]
    smooth = scores(GraphFilter(smoothing=2.0), small)
    assert smooth == pytest.approx((first + second) @ outward, rel=1e-4)


def test_item_neighbours_with_even_dampings_sum_cosines(small):
    matrix = small.matrix.toarray()[:-1, :-1]
    unit = matrix / np.linalg.norm(matrix, axis=0)
    model = ItemNeighbours(user_damping=0.0, item_damping=0.5, popularity_damping=0.5)
    assert scores(model, small) == pytest.approx(matrix @ (unit.T @ unit - np.eye(15)), abs=1e-5)


def test_the_contrastive_gradient_is_that_of_its_loss(small):
    model, taken, rng = (
        Contrastive(temperature=0.4),
        small.exact[:-1, :-1],
        np.random.default_rng(0),
    )
    points, links = rng.normal(size=(15, 4)), taken * 0.5

    def loss(points):  # So few items are all sampled.
        users = links @ points
        items = points + model.smoothing * (links.T @ users)
        users, items = (each / np.linalg.norm(each, axis=1)[:, None] for each in (users, items))
        logits = users @ items.T / model.temperature
        chances = logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))
        return -model.temperature * (taken.toarray() * chances).sum()

    nudge = rng.normal(size=points.shape) * 1e-6
    predicted = (model._gradient(points, taken, links, rng) * nudge).sum()
    assert loss(points + nudge) - loss(points) == pytest.approx(predicted, rel=0.02)


def test_recency_puts_what_is_new_before_what_was_common(log_of):
    log = log_of([[0, 1], [0, 1], [0], []], dated=True)
    assert lists(Popular(), log)["item"][3, :2].tolist() == [0, 1]
    assert lists(Popular(recency=5.0), log)["item"][3, :2].tolist() == [1, 0]


def test_habits_list_a_users_own_items_where_repeats_are_allowed(log_of):
    log = log_of([[2, 1, 2], [0]], repeats=True)
    assert lists(Habits(), log)["item"][:, :3].tolist() == [[2, 1, -1], [0, -1, -1]]


def test_only_a_profile_makes_an_item_without_interactions_known(split):
    log = split.train
    new = log.known["item"].mode().min()
    log = replace(log, known=log.known.filter(pl.col("item") != new))
    assert (lists(PREDICTORS["content"], log)["item"] == new).any()
    faceless = replace(log, sides=log.sides.anonymous("item", np.array([new])))
    assert not (lists(PREDICTORS["als"], faceless)["item"] == new).any()
