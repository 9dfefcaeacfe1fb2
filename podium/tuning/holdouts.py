"""What the searches are judged on: a holdout of training rows, and a second one to check them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from features.arrays import Columns, Floats
from features.dataset import Data
from features.errors import InputError
from podium.competitions.competition import LEAST_ROWS, Split
from podium.execution.runner import CachedRunner
from solution.kind import ALONE
from solution.pipeline import FittedPipeline, Pipeline
from solution.predictor import SCORE
from solution.stacking import EXPECTED, MetaFeatures
from solution.weighting import blend_weights
from validation.cases import Cases
from validation.metrics import Metric
from validation.sampling import other_rows, random_rows
from validation.splitters.splitter import Fold, Splitter

QUICK_SHARE = 0.25
LEAST_SHARE = 0.1


@dataclass(frozen=True)
class Scored:
    """Held-out rows with their answers. `train` lacks those, and its unlabelled rows start so."""

    train: Data
    truth: Floats
    cases: Cases

    @classmethod
    def of(cls, pipeline: Pipeline, splitter: Splitter, data: Data, fold: Fold[Any]) -> Self:
        truth = data.target[fold.rows]
        cases = pipeline.kind.cases(data, data.queries(fold.rows), truth)
        return cls(fold.train, truth, cases.weighted(splitter.weights(data, fold.rows)))

    def gain(self, metric: Metric, decisions: Floats) -> float:
        return metric.gain(metric.score(self.truth, decisions, self.cases))

    def decide(self, fitted: FittedPipeline) -> Floats:
        return fitted.decide(fitted.trained, np.arange(len(self.truth)), self.cases.weights)[SCORE]


@dataclass(frozen=True)
class Holdouts:
    """The `check` rows are withheld from all fits of the search. `quick` learns from fewer rows."""

    pipeline: Pipeline
    splitter: Splitter
    runner: CachedRunner
    search: Scored
    quick: Data
    check: Scored
    _checked: dict[str, tuple[Floats, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, pipeline: Pipeline, split: Split, runner: CachedRunner) -> Self:
        splitter, too_few = split.splitter, "there are too few active users, or rows, to tune on"
        if len(split.train.target) * QUICK_SHARE < LEAST_ROWS:
            raise InputError(too_few)
        check, search = splitter.tuning(split.train, pipeline.seed)
        rest = len(search.train.target)
        if min(len(search.rows), len(check.rows), rest * QUICK_SHARE) < LEAST_ROWS:
            raise InputError(too_few)
        spared = other_rows(rest, random_rows(rest, QUICK_SHARE, pipeline.seed))
        return cls(
            pipeline,
            splitter,
            runner,
            Scored.of(pipeline, splitter, check.train, search),
            search.train.hold_out(spared, last=True),
            Scored.of(pipeline, splitter, split.train, check),
        )

    def judge_predictors(self, models: Sequence[tuple[str, Any]], quick: bool) -> list[float]:
        decisions = self._alone(models, self.quick if quick else self.search.train)
        return [self.search.gain(self.pipeline.metric, columns[SCORE]) for columns in decisions]

    def shares(self) -> dict[str, float]:
        """Each predictor's claim on the trials: its weight in a blend, and a little for all."""
        models, truth = self.pipeline.predictors, self.search.truth
        decisions = zip(models, self._alone(list(models.items()), self.search.train), strict=True)
        expected = {name: columns[EXPECTED] for name, columns in decisions}
        weights = blend_weights(expected, truth, np.ones(len(truth)))
        return {name: weight + LEAST_SHARE for name, weight in weights.items()}

    def judge_stackers(
        self, fitted: FittedPipeline, models: Sequence[tuple[str, Any]], quick: bool
    ) -> list[float]:
        if quick:
            whole = fitted.out_of_fold
            rows = random_rows(len(whole.truth), QUICK_SHARE, self.pipeline.seed)
            part = replace(whole, meta=whole.meta.take(rows), truth=whole.truth[rows])
            fitted = replace(fitted, out_of_fold=part)
        stacks = (fitted.restacked(replace(fitted.pipeline, stacker=model)) for _, model in models)
        return [self.search.gain(self.pipeline.metric, self.search.decide(s)) for s in stacks]

    def checked(self, pipeline: Pipeline) -> tuple[Floats, float]:
        """The stack's decisions on the rows that the search never saw, and its time to fit."""
        if (key := repr(pipeline.settings)) not in self._checked:
            fitted = pipeline.fit(self.check.train, self.splitter, self.runner)
            seconds = sum(fitted.seconds.values()) / 2 + fitted.stacking.seconds  # two side by side
            self._checked[key] = self.check.decide(fitted), seconds
        return self._checked[key]

    def _alone(self, models: Sequence[tuple[str, Any]], data: Data) -> list[Columns]:
        pipeline, truth, metric = self.pipeline, self.search.truth, self.pipeline.metric
        jobs = {
            place: replace(pipeline, predictors={name: model}).job(name, data, len(truth))
            for place, (name, model) in enumerate(models)
        }
        answers = (
            MetaFeatures({"model": output.columns}, {}, self.search.cases, data.scale)
            for output in self.runner.run(jobs).values()
        )
        alone = pipeline.kind.stackers[ALONE]
        return [alone.fit(a, truth, metric, pipeline.seed).decide(a, metric) for a in answers]
