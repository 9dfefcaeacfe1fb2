from dataclasses import replace

import numpy as np
import pytest

from features.scale import Scale
from features.yelp.fields import FIVE_STARS
from solution.ratings.blend import RatingBlend
from solution.ratings.meta import MetaLearner
from solution.stacking import MetaFeatures
from solution.switch import Switch
from validation.cases import Cases
from validation.metrics import MAE, RMSE

ROWS = 3000


def meta_of(features=None, scale=FIVE_STARS, **scores):
    predictions = {name: {"score": values.astype(np.float32)} for name, values in scores.items()}
    return MetaFeatures(predictions, features or {}, Cases.plain(np.arange(ROWS)), scale)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_blend_weighs_by_inverse_variance(rng):
    truth = rng.uniform(2, 4, ROWS)
    sharp, blunt = (truth + rng.normal(0, variance**0.5, ROWS) for variance in (0.1, 0.3))
    stack = RatingBlend().fit(
        meta_of(sharp=sharp, blunt=blunt, wrong=6 + 0 * truth), truth, RMSE, 0
    )
    assert stack.weights == pytest.approx({"sharp": 0.75, "blunt": 0.25, "wrong": 0}, abs=0.04)


def test_the_meta_learner_corrects_the_blend_and_credits_the_right_group(rng):
    base, flag = rng.uniform(2, 4, ROWS), rng.integers(0, 2, ROWS) * 1.0
    truth = base + flag - 0.5
    meta = meta_of({"mine.flag": flag, "other.noise": rng.random(ROWS)}, base=base)
    stack = MetaLearner(learning_rate=0.2, feature_share=1.0).fit(meta, truth, RMSE, 0)
    assert np.abs(stack.decide(meta, RMSE)["score"] - truth).mean() < 0.05
    assert stack.importance["mine"] > 0.9


def test_the_switch_gives_each_segment_to_its_best_predictor(rng):
    truth, segments = rng.uniform(2, 4, ROWS), np.arange(ROWS) % 2
    meta = meta_of(even=truth + segments, odd=truth + 1 - segments)
    cases = replace(meta.cases, segments=segments, segment_names=("light", "heavy"))
    meta = replace(meta, cases=cases)
    stack = Switch(RatingBlend()).fit(meta, truth, RMSE, 0)
    assert stack.choices == {"light": "even", "heavy": "odd"}
    np.testing.assert_allclose(stack.decide(meta, RMSE)["score"], truth, atol=1e-5)


def test_the_meta_learner_does_the_same_in_any_units(rng):
    base, flag = rng.uniform(2, 4, ROWS), rng.integers(0, 2, ROWS) * 1.0
    truth = base + flag - 0.5 + rng.normal(0, 0.1, ROWS)

    def decided(factor):
        scale = Scale.of(FIVE_STARS.values * factor)
        meta = meta_of({"mine.flag": flag}, scale, base=base * factor)
        stack = MetaLearner(learning_rate=0.3).fit(meta, truth * factor, RMSE, 0)
        return stack.decide(meta, RMSE)["score"] / factor

    np.testing.assert_allclose(decided(32), decided(1), atol=1e-4)


def test_for_mae_the_meta_learner_finds_the_median_and_not_the_mean(rng):
    flag = rng.integers(0, 2, ROWS) * 1.0
    usual = 1 + 4 * flag
    truth = np.where(rng.random(ROWS) < 0.7, usual, 6 - usual)
    meta = meta_of({"mine.flag": flag}, base=np.full(ROWS, 3))
    stack = MetaLearner(leaf_weight=10.0, feature_share=1.0).fit(meta, truth, MAE, 0)
    decided = stack.decide(meta, MAE)
    np.testing.assert_array_equal(decided["score"], usual)
    np.testing.assert_allclose(decided["expected"], 2.2 + 1.6 * flag, atol=0.25)
