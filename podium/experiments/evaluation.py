"""A fitted pipeline's decisions on a split, and the score that they promise."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from features.arrays import Columns, Floats, Integers
from podium.competitions.competition import Split
from solution.pipeline import FittedPipeline, Pipeline
from solution.predictor import SCORE
from validation.cases import Cases
from validation.intervals import Estimate, paired_gain
from validation.metrics import Metric

MOST_CROWDING = 0.5  # A perfect list, with as many other items hidden as it has answers.
CROWDING_ERROR = 0.15  # Of the correction, as a 95% margin.


@dataclass(frozen=True, eq=False)
class Evaluation:
    split: Split
    fitted: FittedPipeline

    @property
    def metric(self) -> Metric:
        return self.fitted.pipeline.metric

    @cached_property
    def cases(self) -> Cases:
        """Of the validation rows."""
        asked, data = self.split.validation, self.split.train
        cases = self.fitted.pipeline.kind.cases(data, data.unlabelled[asked.rows], None)
        return cases.weighted(asked.weights)

    @cached_property
    def validation(self) -> Columns:
        asked = self.split.validation
        return self.fitted.decide(self.fitted.trained, asked.rows, asked.weights)

    @cached_property
    def test(self) -> Columns:
        if self.split.test is self.split.validation:
            return self.validation
        return self.fitted.decide(self.fitted.refitted, self.split.test.rows)

    @property
    def decisions(self) -> Floats:
        return self.validation[SCORE]

    @property
    def learnt_and_compared(self) -> tuple[Integers, Integers] | None:
        """Out-of-fold rows for a stacker to learn from, and others to judge it, if enough."""
        split, fitted = self.split, self.fitted
        among = split.splitter.compared(split.train, fitted.out_of_fold.rows, fitted.pipeline.seed)
        if among.all() or not among.any():
            return None
        return np.flatnonzero(~among), np.flatnonzero(among)

    def estimate(self, metric: Metric | None = None) -> Estimate:
        """The score to expect of the file that is handed in."""
        metric = metric or self.metric
        tallies = metric.tally(self.split.truth, self.decisions, self.cases)
        estimate = self.split.resampler.estimate(metric, tallies)
        return self._after_refitting(estimate, metric) if learns_more(self.split) else estimate

    def measured(self, metric: Metric) -> float:
        """The plain score of the validation rows."""
        cases = self.cases.weighted(np.ones(len(self.cases)))
        return metric.score(self.split.truth, self.decisions, cases)

    def gain_over(self, rival: "Evaluation") -> Estimate:
        return paired_gain(
            self.metric, self.split.truth, self.decisions, rival.decisions, self.cases
        )

    def restacked(self, pipeline: Pipeline) -> "Evaluation":
        return Evaluation(self.split, self.fitted.restacked(pipeline))

    def _after_refitting(self, estimate: Estimate, metric: Metric) -> Estimate:
        """The validation rows go on to train, and add what the learning curve's last step did."""
        split, earlier = self.split, self._first_fold_decisions
        datasets = self.fitted.first_fold.data, split.train, split.final
        fold, train, final = (
            split.splitter.training_size(data, split.train.unlabelled) for data in datasets
        )
        if train <= fold:
            return estimate
        cleared = split.splitter.cleared(earlier, split.train)
        step = paired_gain(metric, split.truth, self.decisions, cleared, self.cases)
        length = math.log(final / train) / math.log(train / fold)
        # The step is measured with noise, and the test rows will feel the next one with as much.
        margin = step.margin * math.sqrt(length**2 + length)
        estimate = estimate.shifted(metric.gain(max(step.value, 0) * length), margin)
        # In a list, a user's other hidden items take places. One over the score rises about evenly
        # with their number: that holds for a list with no skill, and for a perfect one.
        before, after = (metric.score(split.truth, each, self.cases) for each in (earlier, cleared))
        if not 0 < before < after:
            return estimate
        crowding = (after / before - 1) * (final - train) / (train - fold)
        scaled = estimate.scaled(1 / (1 - min(crowding, MOST_CROWDING)))
        return scaled.shifted(0, CROWDING_ERROR * (scaled.value - estimate.value))

    @cached_property
    def _first_fold_decisions(self) -> Floats:
        asked = self.split.validation
        return self.fitted.decide(self.fitted.first_fold, asked.rows, asked.weights)[SCORE]


def learns_more(split: Split) -> bool:
    """Whether the model handed in differs from the one that is scored by more rows of a kind."""
    return split.final is not split.train and split.splitter.has_learning_curve
