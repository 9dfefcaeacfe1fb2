"""Bootstrap intervals for a score, and for the difference between two."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Protocol, Self

import numpy as np

from features.arrays import Floats, Integers, sums
from validation.cases import Cases
from validation.matching import Matching
from validation.metrics import Metric
from validation.reweighting import effective_size

REPEATS = 1000
# Repeats times users. Past it, the largest matrices get a few hundred repeats.
MOST_DRAWS = 40_000_000
# Resampling random bundles of rows gives the spread of resampling the rows, at a fixed cost.
BUNDLES = 1000
# Fewer rows, or users, say too little about how others would differ from them.
LEAST_UNITS = 10


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, if one can be claimed."""

    value: float
    low: float | None = None
    high: float | None = None

    @property
    def interval(self) -> list[float] | None:
        return None if self.low is None or self.high is None else [self.low, self.high]

    @property
    def excludes_zero(self) -> bool:
        return self.interval is not None and (self.interval[0] > 0 or self.interval[1] < 0)

    @property
    def margin(self) -> float:
        return (self.interval[1] - self.interval[0]) / 2 if self.interval else 0.0

    def shifted(self, by: float, margin: float) -> Self:
        """Moved by an amount that has an independent error, with that 95% `margin`."""
        ends = [
            self.value + sign * math.hypot(end - self.value, margin)
            for sign, end in zip((-1, 1), self.interval or (), strict=False)
        ]
        return type(self)(*(max(each + by, 0) for each in (self.value, *ends)))

    def negated(self) -> Self:
        """A gain, as the other side sees it."""
        return type(self)(-self.value, *(-end for end in reversed(self.interval or ())))

    def scaled(self, factor: float) -> Self:
        """For a share, which cannot pass one."""
        return type(self)(
            *(min(float(each * factor), 1.0) for each in (self.value, *(self.interval or ())))
        )

    def __str__(self) -> str:
        ends = "{:.4f} to {:.4f}".format(*self.interval) if self.interval else "no interval"
        return f"{self.value:.4f} ({ends})"


class Resampler(Protocol):
    def estimate(self, metric: Metric, tallies: Floats) -> Estimate:
        """The score to expect of the test rows, from the tallies of the scored rows."""


@dataclass(frozen=True)
class Clusters:
    """A grouping whose members share some of their error: by user, by item or by period.

    `scored` has each scored row's group, and `tested` each test row's.
    """

    scored: Integers
    tested: Integers

    def added_variance(self, deviations: Floats, shares: Floats) -> float:
        """What the two sets' different mixes of groups add to the variance of their difference."""
        size = max(self.scored.max(), self.tested.max()) + 1
        weighted, mix = shares * deviations, sums(self.scored, shares, size)
        products = (sums(self.scored, weighted, size) ** 2).sum() - weighted @ weighted
        shared = products / max(mix @ mix - shares @ shares, 1e-12)
        gaps = mix - np.bincount(self.tested, minlength=size) / len(self.tested)
        beyond_chance = gaps @ gaps - shares @ shares - 1 / len(self.tested)
        return float(np.clip(shared, 0, shares @ deviations**2) * max(beyond_chance, 0))


@dataclass(frozen=True)
class LikeRows:
    """The test is `test_size` other rows like the weighted scored ones. None: the same rows.

    Where the test is not `represented` by them, no interval is claimed. Where it may be
    `harder_by` some share of the score, the interval reaches that much further on the worse side.
    """

    test_size: int | None = None
    weights: Floats | None = None
    clusters: Sequence[Clusters] = ()
    represented: bool = True
    harder_by: float = 0.0

    def estimate(self, metric: Metric, tallies: Floats) -> Estimate:
        weights = np.ones(len(tallies)) if self.weights is None else self.weights
        value, size = float(metric.from_totals(weights @ tallies)), effective_size(weights)
        if size < LEAST_UNITS or not self.represented:
            return Estimate(value)
        scores = metric.from_totals(_bootstrap(tallies * weights[:, None], np.arange(len(tallies))))
        # Few rows understate their own spread, about as Student's t says.
        widening = (1 + 3 / size) * self._widening(tallies[:, 0], weights / weights.sum())
        errors = (scores - value) * widening
        errors -= metric.gain(self.harder_by * value) * (errors * metric.gain(1.0) < 0)
        return _around(value, np.maximum(value + errors, 0))

    def _widening(self, losses: Floats, shares: Floats) -> float:
        """The test rows' noise adds to that of the scored rows."""
        deviations = losses - shares @ losses
        own = shares**2 @ deviations**2
        if not self.test_size or not own:
            return 1.0
        added = sum(each.added_variance(deviations, shares) for each in self.clusters)
        return float(np.sqrt(1 + (shares @ deviations**2 / self.test_size + added) / own))


@dataclass(frozen=True)
class LikeUsers:
    """The test is a given set of users, each played by a held-out user of like activity.

    Each repeat redraws the `test` users and the `held_out` ones from their neighbours. How far the
    two scores part is the error to expect of the held-out users' own, under the close `weights`.
    """

    test: Matching
    held_out: Matching
    weights: Floats

    @classmethod
    def by_activity(cls, held_out: Floats, test: Floats) -> Self:
        tested, scored = (Matching.by_activity(held_out, users) for users in (test, held_out))
        return cls(tested, scored, Matching.closely(held_out, test).weights())

    @cached_property
    def _counts(self) -> list[Floats]:
        """For the test users and for the held-out ones: repeats by how much each user counts."""
        rng, size = np.random.default_rng(0), len(self.weights)
        repeats = range(min(REPEATS, MOST_DRAWS // size))
        return [
            np.array([np.bincount(users.draw(rng), weights, size) for _ in repeats], np.float32)
            for users, weights in ((self.test, None), (self.held_out, self.weights))
        ]

    def estimate(self, metric: Metric, tallies: Floats) -> Estimate:
        tested, scored = (metric.from_totals(c @ tallies.astype(np.float32)) for c in self._counts)
        errors = tested - scored
        scores = (metric.from_totals(self.weights @ tallies) + errors).clip(0, 1)
        value = float(scores.mean())
        return _around(value, scores) if len(tallies) >= LEAST_UNITS else Estimate(value)


def paired_gain(
    metric: Metric, truth: Floats, predictions: Floats, rival: Floats, cases: Cases
) -> Estimate:
    """How much better `predictions` score than `rival`, by a paired bootstrap over users."""
    tallies = [metric.tally(truth, p, cases) * cases.weights[:, None] for p in (predictions, rival)]
    value = metric.gain(*(float(metric.from_totals(part.sum(axis=0))) for part in tallies))
    if len(np.unique(cases.users)) < LEAST_UNITS:
        return Estimate(value)
    ours, theirs = (metric.from_totals(_bootstrap(part, cases.users)) for part in tallies)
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
