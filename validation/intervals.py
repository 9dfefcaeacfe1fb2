"""Bootstrap intervals for a score, and for the difference between two."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol, Self

import numpy as np

from features.arrays import Floats, Integers, sums
from validation.cases import Cases
from validation.matching import Matching
from validation.metrics import Metric

REPEATS = 1000
# Resampling random bundles of rows gives the spread of resampling the rows, at a fixed cost.
BUNDLES = 1000


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    def __str__(self) -> str:
        return f"{self.value:.4f} ({self.low:.4f} to {self.high:.4f})"


class Resampler(Protocol):
    def estimate(self, metric: Metric, tallies: Floats) -> Estimate:
        """The score to expect of the test rows, from the tallies of the scored rows."""


@dataclass(frozen=True)
class LikeRows:
    """The test is `test_size` other rows like the scored ones. None: the scored rows themselves."""

    test_size: int | None = None

    def estimate(self, metric: Metric, tallies: Floats) -> Estimate:
        value = float(metric.from_totals(tallies.sum(axis=0)))
        scores = metric.from_totals(_bootstrap(tallies, np.arange(len(tallies))))
        # Two samples' noise adds up: that of the scored rows and that of the test rows.
        widening = np.sqrt(1 + len(tallies) / self.test_size) if self.test_size else 1
        return _around(value, np.maximum(value + (scores - value) * widening, 0))


@dataclass(frozen=True)
class LikeUsers:
    """The test is a given set of users, each played by a held-out user of like activity.

    The wide `matching` gives the spread, and the `close` one says where it is centred.
    """

    matching: Matching
    close: Matching

    @classmethod
    def by_activity(cls, held_out: Floats, test: Floats) -> Self:
        return cls(Matching.by_activity(held_out, test), Matching.closely(held_out, test))

    def estimate(self, metric: Metric, tallies: Floats) -> Estimate:
        rng = np.random.default_rng(0)
        draws = (self.matching.draw(rng) for _ in range(REPEATS))
        totals = [np.bincount(rows, minlength=len(tallies)) @ tallies for rows in draws]
        close, wide = (
            metric.from_totals(m.weights() @ tallies) for m in (self.close, self.matching)
        )
        scores = (metric.from_totals(np.array(totals)) + close - wide).clip(0, 1)
        return _around(float(scores.mean()), scores)


def paired_gain(
    metric: Metric, truth: Floats, predictions: Floats, rival: Floats, cases: Cases
) -> Estimate:
    """How much better `predictions` score than `rival`, by a paired bootstrap over users."""
    tallies = [metric.tally(truth, p, cases) * cases.weights[:, None] for p in (predictions, rival)]
    ours, theirs = (metric.from_totals(_bootstrap(part, cases.users)) for part in tallies)
    value = metric.gain(*(float(metric.from_totals(part.sum(axis=0))) for part in tallies))
    return _around(value, (ours - theirs) * metric.gain(1.0))


def _bootstrap(tallies: Floats, units: Integers) -> Floats:
    """Totals over resampled units. The draws depend on the units alone, which pairs two calls."""
    distinct, unit = np.unique(units, return_inverse=True)
    bundles, draws = _resampling(len(distinct))
    return draws @ np.column_stack([sums(bundles[unit], c, draws.shape[1]) for c in tallies.T])


@lru_cache(maxsize=2)
def _resampling(units: int) -> tuple[Integers, Floats]:
    """Each unit's bundle, and how often each repeat draws each bundle."""
    rng, count = np.random.default_rng(0), min(units, BUNDLES)
    bundles = rng.permutation(units) % count
    return bundles, rng.multinomial(count, np.full(count, 1 / count), REPEATS).astype(float)


def _around(value: float, scores: Floats) -> Estimate:
    low, high = np.quantile(scores, [0.025, 0.975])
    return Estimate(value, min(float(low), value), max(float(high), value))
