"""The blend and the vote."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, TypeAlias

import numpy as np

from features.arrays import Columns, Floats, Integers
from solution.predictor import SCORE
from solution.settings import Range
from solution.stacking import EXPECTED, MetaFeatures, Stack
from solution.visits.decisions import best_sets
from solution.weighting import blend_weights, blended
from validation.cases import Cases
from validation.metrics import Metric

Curves: TypeAlias = dict[str, tuple[Floats, Floats]]
Bins = Annotated[int, Range(5, 100, log=True)]  # of the curve from score to probability


@dataclass(frozen=True)
class Blend:
    """A weighted mean of the calibrated scores, then the sets with the best expected F1.

    `evenness` moves the weights towards equal ones among the predictors that won any.
    """

    bins: Bins = 12
    evenness: Annotated[float, Range(0.0, 1.0)] = 0.0

    def fit(self, meta: MetaFeatures, truth: Floats, metric: Metric, seed: int) -> Stack:
        curves = _calibration(meta, truth, self.bins)
        won = blend_weights(_calibrated(meta, curves), truth, _tempered(meta.cases))
        even = self.evenness / sum(weight > 0 for weight in won.values())
        weights = {name: (1 - self.evenness) * w + even * (w > 0) for name, w in won.items()}
        return FittedVisitBlend(curves, weights=weights)


@dataclass(frozen=True, eq=False)
class FittedVisitBlend(Stack):
    curves: Curves

    def decide(self, meta: MetaFeatures, metric: Metric) -> Columns:
        probabilities = blended(_calibrated(meta, self.curves), self.weights)
        named = best_sets(probabilities, meta.cases.weights, metric)
        return {SCORE: named.astype(np.float32), EXPECTED: probabilities}


@dataclass(frozen=True)
class Vote:
    """Each predictor casts its own best set. The quorum is the one that did best out of fold."""

    bins: Bins = 12

    def fit(self, meta: MetaFeatures, truth: Floats, metric: Metric, seed: int) -> Stack:
        curves, voters = _calibration(meta, truth, self.bins), len(meta.predictions)
        cast = _votes(meta, curves, metric)
        quorum = max(
            range(1, voters + 1),
            key=lambda least: metric.score(truth, (cast >= least) * 1.0, meta.cases),
        )
        weights = dict.fromkeys(meta.predictions, 1 / voters)
        return FittedVote(
            curves, quorum, weights=weights, choices={"quorum": f"{quorum} of {voters}"}
        )


@dataclass(frozen=True, eq=False)
class FittedVote(Stack):
    curves: Curves
    quorum: int

    method: ClassVar[str] = "a vote among {}"

    def decide(self, meta: MetaFeatures, metric: Metric) -> Columns:
        return {SCORE: (_votes(meta, self.curves, metric) >= self.quorum).astype(np.float32)}


def _votes(meta: MetaFeatures, curves: Curves, metric: Metric) -> Integers:
    ballots = [best_sets(p, meta.cases.weights, metric) for p in _calibrated(meta, curves).values()]
    return np.asarray(np.sum(ballots, axis=0))


def _tempered(cases: Cases) -> Floats:
    """Favour users like the test users, but not so far that a handful of them decide."""
    return np.asarray((cases.weights / cases.weights.mean()).clip(0.1, 3))


def _calibration(meta: MetaFeatures, truth: Floats, bins: int) -> Curves:
    weights = np.repeat(_tempered(meta.cases), truth.shape[1])
    return {
        name: _rising_curve(scores.ravel(), truth.ravel(), weights, bins)
        for name, scores in meta.scores.items()
    }


def _calibrated(meta: MetaFeatures, curves: Curves) -> Columns:
    return {name: np.interp(scores, *curves[name]) for name, scores in meta.scores.items()}


def _rising_curve(
    scores: Floats, visited: Floats, weights: Floats, bins: int
) -> tuple[Floats, Floats]:
    """Points from score to probability: isotonic regression on bins with equally many visits."""
    from scipy.optimize import isotonic_regression

    hits = scores[visited > 0] if visited.any() else scores
    where = np.searchsorted(np.quantile(hits, np.arange(1, bins) / bins), scores)
    mass, score_sums, visits = (np.bincount(where, weights * x) for x in (1, scores, visited))
    filled = mass > 0
    fitted = isotonic_regression(visits[filled] / mass[filled], weights=mass[filled])
    starts = fitted.blocks[:-1]
    knots, probabilities = (
        np.add.reduceat(score_sums[filled], starts) / fitted.weights,
        fitted.x[starts],
    )
    # Ends that keep rising leave no ties among the highest scores, nor among the lowest.
    span = np.ptp(scores) + 1e-6
    top = min(probabilities[-1] * 1.5, (1 + probabilities[-1]) / 2)
    return (
        np.concatenate([[scores.min() - span * 1e-3], knots, [scores.max() + span * 1e-3]]),
        np.concatenate([[probabilities[0] / 10], probabilities, [top]]),
    )
