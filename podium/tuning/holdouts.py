"""What the searches are judged on: a holdout of training rows, and a second one to check them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from features.arrays import Columns, Floats
from features.errors import InputError
from podium.pipeline import Gathered, gather_holdout, stack
from podium.plan import Plan
from podium.runner import Runner
from podium.tasks.task import LEAST_ROWS, Competition
from solution.evidence import BELIEF, Evidence
from solution.fits import Fold
from solution.predictor import SCORE
from solution.weighting import blend_weights
from validation.splits import random_rows

QUICK_SHARE = 0.25
LEAST_SHARE = 0.1


@dataclass(frozen=True)
class Holdouts:
    """The `check` rows are withheld from all fits of the search. `quick` learns from fewer rows."""

    plan: Plan
    competition: Competition
    runner: Runner
    search: Fold
    quick: Fold
    check: Fold
    _checked: dict[str, tuple[Floats, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, plan: Plan, competition: Competition, runner: Runner) -> "Holdouts":
        search, check = competition.tuning_rows(plan.lineup.seed)
        rest = np.delete(np.arange(len(competition.known_ids)), np.concatenate([search, check]))
        if min(len(search), len(check), len(rest) * QUICK_SHARE) < LEAST_ROWS:
            raise InputError("there are too few active users, or too few rows, to tune on")
        spared = np.delete(rest, random_rows(len(rest), QUICK_SHARE, plan.lineup.seed))
        quick = Fold(search, np.concatenate([check, spared]))
        return cls(plan, competition, runner, Fold(search, check), quick, Fold(check))

    def judge_predictors(self, models: Sequence[tuple[str, Any]], quick: bool) -> list[float]:
        decisions = self._alone(models, self.quick if quick else self.search)
        return [self.gain(self.search, columns[SCORE]) for columns in decisions]

    def shares(self) -> dict[str, float]:
        """Each predictor's claim on the trials: its weight in a blend, and a little for all."""
        models = list(self.plan.lineup.predictors.items())
        decisions = zip(models, self._alone(models, self.search), strict=True)
        beliefs = {name: columns[BELIEF] for (name, _), columns in decisions}
        weights = blend_weights(beliefs, self._truth(self.search), np.ones(len(self.search.asked)))
        return {name: weight + LEAST_SHARE for name, weight in weights.items()}

    def judge_stackers(
        self, gathered: Gathered, models: Sequence[tuple[str, Any]], quick: bool
    ) -> list[float]:
        if quick:
            rows = random_rows(len(gathered.truth), QUICK_SHARE, self.plan.lineup.seed)
            gathered = replace(
                gathered, validation=gathered.validation.take(rows), truth=gathered.truth[rows]
            )
        outcomes = (stack(self.plan, gathered, self.runner, stacker) for _, stacker in models)
        return [self.gain(self.search, outcome.decisions("holdout")) for outcome in outcomes]

    def checked(self, plan: Plan) -> tuple[Floats, float]:
        """The stack's decisions on the rows that the search never saw, and its time to fit."""
        if (key := repr(plan.settings)) not in self._checked:
            gathered = gather_holdout(plan, self.competition, self.runner, self.check)
            outcome = stack(plan, gathered, self.runner)
            seconds = sum(gathered.seconds.values()) / 2 + outcome.seconds  # two fits side by side
            self._checked[key] = outcome.decisions("holdout"), seconds
        return self._checked[key]

    def gain(self, fold: Fold, decisions: Floats) -> float:
        metric, cases = self.plan.metric, self.competition.describe(fold.asked)
        return metric.gain(metric.score(self._truth(fold), decisions, cases))

    def _truth(self, fold: Fold) -> Floats:
        return self.competition.graded.data.target[fold.asked]

    def _alone(self, models: Sequence[tuple[str, Any]], fold: Fold) -> list[Columns]:
        plan, data = self.plan, self.competition.graded.data
        outputs = self.runner([(plan.lineup.fit_of(*named, fold), data) for named in models])
        cases, truth = self.competition.describe(fold.asked), self._truth(fold)
        evidence = [Evidence({"model": output.columns}, {}, cases) for output in outputs]
        return [
            plan.task.alone.fit(rows, truth, plan.metric, plan.lineup.seed).decide(rows)
            for rows in evidence
        ]
