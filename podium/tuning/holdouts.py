"""What the searches are judged on: a holdout of training rows, and a second one to check them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from features.arrays import Floats
from features.errors import InputError
from podium.competitions.competition import LEAST_ROWS, Split
from podium.execution.runner import CachedRunner
from podium.experiments.trials import Scored
from solution.kind import ALONE
from solution.pipeline import FittedPipeline, Pipeline
from validation.splitters.splitter import Splitter

LEAST_SHARE = 0.1


@dataclass(frozen=True)
class Holdouts:
    """The `check` rows are withheld from all fits of the search."""

    pipeline: Pipeline
    splitter: Splitter
    runner: CachedRunner
    search: Scored
    check: Scored
    _checked: dict[str, tuple[Floats, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, pipeline: Pipeline, split: Split, runner: CachedRunner) -> Self:
        splitter, too_few = split.splitter, "there are too few active users, or rows, to tune on"
        if len(split.train.target) < LEAST_ROWS * 4:
            raise InputError(too_few)
        check, search = splitter.tuning(split.train, pipeline.seed)
        if min(len(search.rows), len(check.rows), len(search.train.target)) < LEAST_ROWS:
            raise InputError(too_few)
        return cls(
            pipeline,
            splitter,
            runner,
            Scored.of(pipeline, splitter, check.train, search),
            Scored.of(pipeline, splitter, split.train, check),
        )

    def judge_predictors(self, models: Sequence[tuple[str, Any]]) -> list[float]:
        return self.search.judge(self.pipeline, models, self.runner, self.pipeline.metric)

    def shares(self) -> dict[str, float]:
        """Each predictor's claim on the trials: its weight in a blend, and a little for all."""
        pipeline, search, models = self.pipeline, self.search, self.pipeline.predictors
        answers = search.answers(pipeline, list(models.items()), self.runner)
        meta = search.meta_features(pipeline, dict(zip(models, answers, strict=True)))
        blend = pipeline.kind.stackers[ALONE].fit(
            meta, search.truth, pipeline.metric, pipeline.seed
        )
        return {name: blend.weights.get(name, 0) + LEAST_SHARE for name in models}

    def judge_stackers(
        self, fitted: FittedPipeline, models: Sequence[tuple[str, Any]]
    ) -> list[float]:
        stacks = (fitted.restacked(replace(fitted.pipeline, stacker=model)) for _, model in models)
        return [self.search.gain(self.pipeline.metric, self.search.decide(s)) for s in stacks]

    def checked(self, pipeline: Pipeline) -> tuple[Floats, float]:
        """The stack's decisions on the rows that the search never saw, and its time to fit."""
        if (key := repr(pipeline.settings)) not in self._checked:
            fitted = pipeline.fit(self.check.train, self.splitter, self.runner)
            seconds = sum(fitted.seconds.values()) / 2 + fitted.stacking.seconds  # two side by side
            self._checked[key] = self.check.decide(fitted), seconds
        return self._checked[key]
