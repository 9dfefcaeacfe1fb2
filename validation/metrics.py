"""Every metric is a function of totals over rows, so weighting and resampling are written once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from features.arrays import Flags, Floats
from validation.cases import Cases, History

COVERAGE_TOLERANCE = 0.25


@dataclass(frozen=True)
class Metric:
    """`tally` gives each row's numerators and denominators, in alternating columns.

    The score is the mean of the ratios of their totals, raised to `power`. `best_guess` is what
    scores best in expectation: the mean, the median, or whatever makes the most hits.
    """

    name: str
    tally: Callable[[Floats, Floats, Cases], Floats]
    higher_is_better: bool = True
    power: float = 1.0
    best_guess: Literal["mean", "median", "hits"] = "hits"

    def from_totals(self, totals: Floats) -> Floats:
        ratios = totals[..., 0::2] / np.maximum(totals[..., 1::2], 1e-12)
        return np.asarray(ratios.mean(axis=-1) ** self.power)

    def score(self, truth: Floats, predictions: Floats, cases: Cases) -> float:
        return float(self.from_totals(cases.weights @ self.tally(truth, predictions, cases)))

    def gain(self, score: float, over: float = 0.0) -> float:
        """How much better `score` is than `over`: positive is good for every metric."""
        return score - over if self.higher_is_better else over - score


def _per_row(values: Floats | Flags) -> Floats:
    return np.column_stack([values, np.ones(len(values))])


def _squared_errors(truth: Floats, predictions: Floats, cases: Cases) -> Floats:
    return _per_row((predictions - truth) ** 2)


def _absolute_errors(truth: Floats, predictions: Floats, cases: Cases) -> Floats:
    return _per_row(np.abs(predictions - truth))


def _average_rank_gap(truth: Floats, predictions: Floats, history: History) -> Floats:
    def rank(ratings: Floats) -> Floats:
        order = np.sign(ratings[:, None] - history.levels)
        return np.asarray((history.counts * (order + 1) / 2).sum(axis=1))

    return np.asarray((rank(truth) - rank(predictions)) / (history.counts.sum(axis=1) + 1))


def _dense_rank_gap(truth: Floats, predictions: Floats, history: History) -> Floats:
    def rank(ratings: Floats) -> Floats:
        used = history.counts > 0
        below = (used & (history.levels < ratings[:, None])).sum(axis=1)
        above = (used & (history.levels > ratings[:, None])).sum(axis=1)
        return np.asarray((below + 1) / (below + 1 + above))

    # Rounded so that a gap of exactly a quarter is not let in by a floating-point error.
    return np.round(rank(truth) - rank(predictions), 12)


@dataclass(frozen=True)
class _Covered:
    rank_gap: Callable[[Floats, Floats, History], Floats]

    def __call__(self, truth: Floats, predictions: Floats, cases: Cases) -> Floats:
        assert cases.history is not None, "coverage ranks a rating among the user's other ratings"
        gap = self.rank_gap(truth, predictions, cases.history)
        return _per_row(np.abs(gap) < COVERAGE_TOLERANCE)


def _pooled_f1(truth: Floats, predictions: Floats, cases: Cases) -> Floats:
    hits = (truth * predictions).sum(axis=1)
    return np.column_stack([2 * hits, truth.sum(axis=1) + predictions.sum(axis=1)]).astype(float)


def _user_f1(truth: Floats, predictions: Floats, cases: Cases) -> Floats:
    double_hits, sizes = _pooled_f1(truth, predictions, cases).T
    return np.column_stack([double_hits / np.maximum(sizes, 1), truth.any(axis=1)])


def _both_f1(truth: Floats, predictions: Floats, cases: Cases) -> Floats:
    return np.hstack([tally(truth, predictions, cases) for tally in (_pooled_f1, _user_f1)])


RMSE = Metric("rmse", _squared_errors, higher_is_better=False, power=0.5, best_guess="mean")
MAE = Metric("mae", _absolute_errors, higher_is_better=False, best_guess="median")
COVERAGE = Metric("coverage", _Covered(_average_rank_gap))
COVERAGE_DENSE = Metric("coverage-dense", _Covered(_dense_rank_gap))
F1 = Metric("f1", _pooled_f1)
USER_F1 = Metric("user-f1", _user_f1)
MEAN_F1 = Metric("mean-f1", _both_f1)
