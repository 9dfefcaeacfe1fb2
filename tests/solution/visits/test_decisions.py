from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from features.scale import BINARY
from solution.stacking import EXPECTED, MetaFeatures
from solution.visits.decisions import best_sets, expected_user_f1
from solution.visits.stackers import Blend, Vote
from validation.cases import Cases
from validation.metrics import F1, MEAN_F1, USER_F1

probability = st.floats(0.01, 0.99)


@given(arrays(float, 6, elements=probability))
def test_expected_f1_equals_the_sum_over_every_outcome(probabilities):
    ranked = np.sort(probabilities)[::-1]
    outcomes = np.array(list(product([0, 1], repeat=6)))
    odds = np.where(outcomes, ranked, 1 - ranked).prod(axis=1)
    exact = [odds @ (2 * outcomes[:, :k].sum(1) / (k + outcomes.sum(1))) for k in range(1, 7)]
    assert expected_user_f1(ranked[None])[0] == pytest.approx([0, *exact], abs=1e-5)


@given(arrays(float, (2, 4), elements=probability))
def test_no_other_set_has_a_better_expected_pooled_f1(probabilities):
    def worth(named):
        return 2 * (probabilities * named).sum() / (named.sum() + probabilities.sum())

    best = max(worth(np.reshape(cells, (2, 4))) for cells in product([0, 1], repeat=8))
    assert worth(best_sets(probabilities, np.ones(2), F1)) == pytest.approx(best)


@pytest.fixture(scope="module")
def world():
    """Users of very different activity, with their true probabilities and what they did."""
    rng = np.random.default_rng(0)
    probabilities = (rng.lognormal(-4.5, 1, (3000, 1)) * rng.lognormal(0, 1.3, (3000, 30))).clip(
        max=0.95
    )
    return (
        probabilities,
        (rng.random(probabilities.shape) < probabilities) * 1.0,
        Cases.plain(np.arange(3000)),
    )


def test_each_metric_is_best_served_by_aiming_at_it(world):
    probabilities, truth, cases = world
    metrics = (F1, USER_F1, MEAN_F1)
    sets = {aim: best_sets(probabilities, cases.weights, aim) * 1.0 for aim in metrics}
    for metric in metrics:
        assert max(sets, key=lambda aim: metric.score(truth, sets[aim], cases)) == metric


def meta_of(cases, **scores):
    return MetaFeatures(
        {name: {"score": values} for name, values in scores.items()}, {}, cases, BINARY
    )


def test_the_blend_calibrates_any_scale_and_drops_noise(world):
    probabilities, truth, cases = world
    noise = np.random.default_rng(1).random(probabilities.shape)
    meta = meta_of(cases, good=100 * probabilities**0.5, noise=noise)
    stack = Blend().fit(meta, truth, F1, 0)
    assert stack.weights["good"] > 0.95
    assert np.abs(stack.decide(meta, F1)[EXPECTED] - probabilities).mean() < 0.005


def test_the_vote_chooses_the_quorum_that_outvotes_noise(world):
    probabilities, truth, cases = world
    rng = np.random.default_rng(1)
    meta = meta_of(
        cases, a=probabilities, b=probabilities * 2, noise=rng.random(probabilities.shape)
    )
    stack = Vote().fit(meta, truth, F1, 0)
    assert stack.choices == {"quorum": "2 of 3"}
    alone = Blend().fit(meta.only(["a"]), truth, F1, 0).decide(meta.only(["a"]), F1)
    np.testing.assert_array_equal(stack.decide(meta, F1)["score"], alone["score"])
