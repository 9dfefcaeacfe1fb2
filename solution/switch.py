"""Switching: each segment goes to the predictor that did best there in validation."""

from dataclasses import dataclass

import numpy as np

from features.arrays import Columns, Floats
from solution.evidence import Evidence, Stack, Stacker
from solution.predictor import SCORE
from validation.metrics import Metric

LEAST_ROWS = 30


@dataclass(frozen=True)
class Switch:
    """`alone` turns one predictor's scores into decisions. A thin segment gets the overall best."""

    alone: Stacker

    def fit(self, evidence: Evidence, truth: Floats, metric: Metric, seed: int) -> Stack:
        cases, names = evidence.cases, list(evidence.predictions)
        stacks = [self.alone.fit(evidence.only([name]), truth, metric, seed) for name in names]

        def decisions(asked: Evidence) -> list[Floats]:
            return [
                stack.decide(asked.only([name]))[SCORE]
                for name, stack in zip(names, stacks, strict=True)
            ]

        tallies = np.array([metric.tally(truth, made, cases) for made in decisions(evidence)])
        winners = np.zeros(len(cases.segment_names), int)
        for segment in range(len(winners)):
            weights = cases.weights * (cases.segments == segment)
            weights = weights if np.count_nonzero(weights) >= LEAST_ROWS else cases.weights
            winners[segment] = np.argmax(metric.from_totals(weights @ tallies) * metric.gain(1.0))

        def decide(asked: Evidence) -> Columns:
            rows = np.arange(len(asked.cases))
            return {SCORE: np.array(decisions(asked))[winners[asked.cases.segments], rows]}

        shares = np.bincount(winners[cases.segments], minlength=len(names)) / len(cases)
        return Stack(
            decide,
            weights=dict(zip(names, shares.tolist(), strict=True)),
            choices={cases.segment_names[s]: names[winners[s]] for s in np.unique(cases.segments)},
        )
