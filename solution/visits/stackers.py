"""The blend and the vote."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from features.arrays import Columns, Floats, Integers
from solution.evidence import BELIEF, Evidence, Stack
from solution.predictor import SCORE
from solution.settings import Range
from solution.visits.decisions import best_sets
from solution.weighting import blend_weights, blended
from validation.cases import Cases
from validation.metrics import Metric

Bins = Annotated[int, Range(5, 100, log=True)]  # of the curve from score to chance


@dataclass(frozen=True)
class Blend:
    """A weighted mean of the calibrated scores, then the sets with the best expected F1.

    `evenness` moves the weights towards equal ones among the predictors that won any.
    """

    bins: Bins = 12
    evenness: Annotated[float, Range(0.0, 1.0)] = 0.0

    def fit(self, evidence: Evidence, truth: Floats, metric: Metric, seed: int) -> Stack:
        calibrate = _calibration(evidence, truth, self.bins)
        won = blend_weights(calibrate(evidence), truth, _tempered(evidence.cases))
        even = self.evenness / sum(weight > 0 for weight in won.values())
        weights = {name: (1 - self.evenness) * w + even * (w > 0) for name, w in won.items()}

        def decide(asked: Evidence) -> Columns:
            chances = blended(calibrate(asked), weights)
            named = best_sets(chances, asked.cases.weights, metric)
            return {SCORE: named.astype(np.float32), BELIEF: chances}

        return Stack(decide, weights)


@dataclass(frozen=True)
class Vote:
    """Each predictor casts its own best set. The quorum is the one that did best in validation."""

    bins: Bins = 12

    def fit(self, evidence: Evidence, truth: Floats, metric: Metric, seed: int) -> Stack:
        calibrate = _calibration(evidence, truth, self.bins)
        voters = len(evidence.predictions)

        def votes(asked: Evidence) -> Integers:
            ballots = [best_sets(c, asked.cases.weights, metric) for c in calibrate(asked).values()]
            return np.asarray(np.sum(ballots, axis=0))

        cast = votes(evidence)
        quorum = max(
            range(1, voters + 1),
            key=lambda least: metric.score(truth, (cast >= least) * 1.0, evidence.cases),
        )
        return Stack(
            lambda asked: {SCORE: (votes(asked) >= quorum).astype(np.float32)},
            weights=dict.fromkeys(evidence.predictions, 1 / voters),
            choices={"quorum": f"{quorum} of {voters}"},
        )


def _tempered(cases: Cases) -> Floats:
    """Favour users like the test users, but not so far that a handful of them decide."""
    return np.asarray((cases.weights / cases.weights.mean()).clip(0.1, 3))


def _calibration(evidence: Evidence, truth: Floats, bins: int) -> Callable[[Evidence], Columns]:
    weights = np.repeat(_tempered(evidence.cases), truth.shape[1])
    curves = {
        name: _rising_curve(scores.ravel(), truth.ravel(), weights, bins)
        for name, scores in evidence.scores.items()
    }
    return lambda asked: {
        name: np.interp(scores, *curves[name]) for name, scores in asked.scores.items()
    }


def _rising_curve(
    scores: Floats, visited: Floats, weights: Floats, bins: int
) -> tuple[Floats, Floats]:
    """Points from score to chance: isotonic regression on bins that hold equally many visits."""
    from scipy.optimize import isotonic_regression

    hits = scores[visited > 0] if visited.any() else scores
    where = np.searchsorted(np.quantile(hits, np.arange(1, bins) / bins), scores)
    mass, score_sums, visits = (np.bincount(where, weights * x) for x in (1, scores, visited))
    filled = mass > 0
    fitted = isotonic_regression(visits[filled] / mass[filled], weights=mass[filled])
    starts = fitted.blocks[:-1]
    knots, chances = np.add.reduceat(score_sums[filled], starts) / fitted.weights, fitted.x[starts]
    # Ends that keep rising leave no ties among the highest scores, nor among the lowest.
    span = np.ptp(scores) + 1e-6
    top = min(chances[-1] * 1.5, (1 + chances[-1]) / 2)
    return (
        np.concatenate([[scores.min() - span * 1e-3], knots, [scores.max() + span * 1e-3]]),
        np.concatenate([[chances[0] / 10], chances, [top]]),
    )
