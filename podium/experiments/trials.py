"""Held-out training rows on which single predictors are tried, to choose their settings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from features.arrays import Columns, Floats
from features.dataset import Data
from solution.batches import threads_map
from solution.fits import Runner
from solution.kind import ALONE
from solution.pipeline import FittedPipeline, Pipeline
from solution.predictor import SCORE
from solution.stacking import MetaFeatures
from validation.cases import Cases
from validation.metrics import Metric
from validation.splitters.splitter import Fold, Splitter


@dataclass(frozen=True)
class Scored:
    """Held-out rows with their answers. `train` lacks those, and its unlabelled rows start so."""

    train: Data
    truth: Floats
    cases: Cases

    @classmethod
    def of(cls, pipeline: Pipeline, splitter: Splitter, data: Data, fold: Fold[Any]) -> Self:
        cases = pipeline.kind.cases(data, data.queries(fold.rows), fold.truth)
        return cls(fold.train, fold.truth, cases.weighted(splitter.weights(data, fold.rows)))

    def head(self, most: int) -> Self:
        rows = np.arange(len(self.cases))[:most]
        return replace(self, truth=self.truth[rows], cases=self.cases.take(rows))

    def gain(self, metric: Metric, decisions: Floats) -> float:
        return metric.gain(metric.score(self.truth, decisions, self.cases))

    def decide(self, fitted: FittedPipeline) -> Floats:
        return fitted.decide(fitted.trained, np.arange(len(self.cases)), self.cases.weights)[SCORE]

    def answers(
        self, pipeline: Pipeline, models: Sequence[tuple[str, Any]], runner: Runner
    ) -> list[Columns]:
        jobs = {
            place: replace(pipeline, predictors={name: model}).job(
                name, self.train, len(self.cases)
            )
            for place, (name, model) in enumerate(models)
        }
        return [output.columns for output in runner.run(jobs).values()]

    def meta_features(self, pipeline: Pipeline, answers: dict[str, Columns]) -> MetaFeatures:
        blend = pipeline.only(answers).stacked_by(ALONE)
        queries = self.train.unlabelled[: len(self.cases)]
        return blend.meta_features(
            blend.lined_up(answers, self.train, queries), self.cases, self.train
        )

    def judge(
        self, pipeline: Pipeline, models: Sequence[tuple[str, Any]], runner: Runner, metric: Metric
    ) -> list[float]:
        """Each named model's score on its own, higher being better."""

        def gain(named: tuple[tuple[str, Any], Columns]) -> float:
            (name, _), columns = named
            meta = self.meta_features(pipeline, {name: columns})
            stack = pipeline.kind.stackers[ALONE].fit(meta, self.truth, metric, pipeline.seed)
            return self.gain(metric, stack.decide(meta, metric)[SCORE])

        answers = self.answers(pipeline, models, runner)
        return threads_map(gain, list(zip(models, answers, strict=True)))
