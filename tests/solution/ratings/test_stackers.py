from dataclasses import replace

import numpy as np
import pytest

from solution.ratings.blend import StarBlend
from solution.ratings.decisions import best_expected
from solution.ratings.meta import MetaLearner
from solution.stacking import MetaFeatures
from solution.switch import Switch
from validation.cases import Cases, History
from validation.metrics import COVERAGE, RMSE

ROWS = 3000


def evidence_of(features=None, **scores):
    predictions = {name: {"score": values.astype(np.float32)} for name, values in scores.items()}
    return MetaFeatures(predictions, features or {}, Cases.plain(np.arange(ROWS)))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_blend_weighs_by_inverse_variance(rng):
    truth = rng.uniform(2, 4, ROWS)
    sharp, blunt = (truth + rng.normal(0, variance**0.5, ROWS) for variance in (0.1, 0.3))
    stack = StarBlend().fit(
        evidence_of(sharp=sharp, blunt=blunt, wrong=6 + 0 * truth), truth, RMSE, 0
    )
    assert stack.weights == pytest.approx({"sharp": 0.75, "blunt": 0.25, "wrong": 0}, abs=0.04)


def test_the_meta_learner_corrects_the_blend_and_credits_the_right_group(rng):
    base, flag = rng.uniform(2, 4, ROWS), rng.integers(0, 2, ROWS) * 1.0
    truth = base + flag - 0.5
    meta = evidence_of({"mine.flag": flag, "other.noise": rng.random(ROWS)}, base=base)
    stack = MetaLearner(learning_rate=0.2, feature_share=1.0).fit(meta, truth, RMSE, 0)
    assert np.abs(stack.decide(meta)["score"] - truth).mean() < 0.05
    assert stack.importance["mine"] > 0.9


def test_the_switch_gives_each_segment_to_its_best_predictor(rng):
    truth, segments = rng.uniform(2, 4, ROWS), np.arange(ROWS) % 2
    meta = evidence_of(even=truth + segments, odd=truth + 1 - segments)
    cases = replace(meta.cases, segments=segments, segment_names=("light", "heavy"))
    meta = replace(meta, cases=cases)
    stack = Switch(StarBlend()).fit(meta, truth, RMSE, 0)
    assert stack.choices == {"light": "even", "heavy": "odd"}
    np.testing.assert_allclose(stack.decide(meta)["score"], truth, atol=1e-5)


def test_coverage_is_decided_by_the_likely_ranks_and_not_by_the_mean():
    # Among 1, 1, 3, 3, 5, 5, a 3 ranks near neither a 1 nor a 5, while 2.5 and 3.5 each reach one.
    history = History(np.array([1.0, 3.0, 5.0]), np.array([[2, 2, 2]]))
    probabilities = np.array(
        [[0.4, 0, 0, 0, 0.6], [0.35, 0.2, 0, 0, 0.45], [0.45, 0, 0, 0.2, 0.35]]
    )
    cases = Cases.plain(np.array([0]), history).take(np.zeros(3, int))
    decided = best_expected(probabilities, COVERAGE, cases)
    assert decided["belief"] == pytest.approx([3.4, 3.0, 3.0])
    assert list(decided["score"]) == [3.5, 2.5, 3.5]
