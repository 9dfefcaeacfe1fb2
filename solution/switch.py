"""Switching: each segment goes to the predictor that did best there out of fold."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from features.arrays import Columns, Floats, Integers
from solution.predictor import SCORE
from solution.stacking import MetaFeatures, Stack, Stacker
from validation.metrics import Metric

LEAST_ROWS = 30


@dataclass(frozen=True)
class Switch:
    """`alone` turns one predictor's scores into decisions. A thin segment gets the overall best."""

    alone: Stacker

    def fit(self, meta: MetaFeatures, truth: Floats, metric: Metric, seed: int) -> Stack:
        cases, names = meta.cases, list(meta.predictions)
        stacks = {name: self.alone.fit(meta.only([name]), truth, metric, seed) for name in names}
        tallies = np.array(
            [metric.tally(truth, d, cases) for d in _decisions(stacks, meta, metric)]
        )
        winners = np.zeros(len(cases.segment_names), int)
        for segment in range(len(winners)):
            weights = cases.weights * (cases.segments == segment)
            weights = weights if np.count_nonzero(weights) >= LEAST_ROWS else cases.weights
            winners[segment] = np.argmax(metric.from_totals(weights @ tallies) * metric.gain(1.0))
        shares = np.bincount(winners[cases.segments], minlength=len(names)) / len(cases)
        return FittedSwitch(
            stacks,
            winners,
            weights=dict(zip(names, shares.tolist(), strict=True)),
            choices={cases.segment_names[s]: names[winners[s]] for s in np.unique(cases.segments)},
        )


@dataclass(frozen=True, eq=False)
class FittedSwitch(Stack):
    """`winners` has, for each segment, a position in `stacks`."""

    stacks: dict[str, Stack]
    winners: Integers

    method: ClassVar[str] = "one predictor for each segment, with these shares of the rows: {}"

    def decide(self, meta: MetaFeatures, metric: Metric) -> Columns:
        decisions = np.array(_decisions(self.stacks, meta, metric))
        return {SCORE: decisions[self.winners[meta.cases.segments], np.arange(len(meta.cases))]}


def _decisions(stacks: dict[str, Stack], meta: MetaFeatures, metric: Metric) -> list[Floats]:
    return [stack.decide(meta.only([name]), metric)[SCORE] for name, stack in stacks.items()]
