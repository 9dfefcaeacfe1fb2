"""The one path from a plan to decisions: fit the predictors out of fold, stack, decide."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from features.arrays import Columns, Floats, Integers
from features.data import Data
from podium.plan import Plan
from podium.runner import Runner
from podium.tasks.task import Competition
from solution.evidence import Evidence, Stacker
from solution.fits import Fold, Output
from solution.predictor import SCORE
from validation.splits import k_fold

FOLDS = 5
MOST_STACKER_ROWS = 300_000


@dataclass(frozen=True)
class Gathered:
    """Out-of-fold evidence on some known rows, and evidence on each set of questions asked."""

    folds: list[Integers]
    validation: Evidence
    truth: Floats
    asked: dict[str, Evidence]
    seconds: dict[str, float]

    def only(self, names: Sequence[str]) -> "Gathered":
        asked = {label: evidence.only(names) for label, evidence in self.asked.items()}
        return Gathered(self.folds, self.validation.only(names), self.truth, asked, self.seconds)

    def parted(self, learnt: Integers, compared: Integers) -> "Gathered":
        """Some out-of-fold rows to learn from, and others as the questions "compared"."""
        rows = self.validation
        asked = {"compared": rows.take(compared)}
        return Gathered(self.folds, rows.take(learnt), self.truth[learnt], asked, self.seconds)

    def comparable(self, competition: Competition) -> tuple[Integers, Integers] | None:
        """The out-of-fold rows apart from the task's comparison rows, and those among them."""
        among = np.isin(np.concatenate(self.folds), competition.comparison_rows())
        if among.all() or not among.any():
            return None
        return np.flatnonzero(~among), np.flatnonzero(among)


@dataclass(frozen=True)
class Outcome:
    """A stacker's decisions on each set of questions, and its account of itself."""

    columns: dict[str, Columns]
    weights: dict[str, float]
    importance: dict[str, float]
    choices: dict[str, str]
    seconds: float

    def decisions(self, label: str) -> Floats:
        return self.columns[label][SCORE]


def gather(plan: Plan, competition: Competition, runner: Runner) -> Gathered:
    """Evidence on the questions "graded" and "test". One fit answers both if they share data."""
    questions = {"graded": competition.graded, "test": competition.test}
    datasets = list(dict.fromkeys(part.data for part in questions.values()))
    finals: list[tuple[Data, Fold | None]] = [(data, None) for data in reversed(datasets)]
    outputs, gathered = _cross_fit(plan, competition, runner, finals, np.empty(0, int))
    for label, part in questions.items():
        answers = outputs[finals.index((part.data, None))]
        gathered.asked[label] = plan.lineup.evidence([answers], part.cases, part.rows)
    return gathered


def gather_holdout(plan: Plan, competition: Competition, runner: Runner, fold: Fold) -> Gathered:
    """Evidence on the questions "holdout": known rows that neither predictors nor stacker learn."""
    hidden = np.concatenate([fold.asked, fold.withheld])
    finals = [(competition.graded.data, fold)]
    outputs, gathered = _cross_fit(plan, competition, runner, finals, hidden)
    gathered.asked["holdout"] = plan.lineup.evidence(outputs, competition.describe(fold.asked))
    return gathered


def stack(
    plan: Plan, gathered: Gathered, runner: Runner, stacker: Stacker | None = None
) -> Outcome:
    """Fit the plan's stacker, or another, on the out-of-fold evidence, and decide."""
    chosen, seed = stacker or plan.lineup.stacker, plan.lineup.seed

    def compute() -> Output:
        start = time.perf_counter()
        fitted = chosen.fit(gathered.validation, gathered.truth, plan.metric, seed)
        columns = {
            f"{label}/{name}": values
            for label, evidence in gathered.asked.items()
            for name, values in fitted.decide(evidence).items()
        }
        facts = {name: getattr(fitted, name) for name in ("weights", "importance", "choices")}
        return Output(columns, {**facts, "seconds": time.perf_counter() - start})

    inputs = (chosen, plan.metric.name, seed, gathered.validation, gathered.truth, gathered.asked)
    output = runner.remember(inputs, compute)
    columns: dict[str, Columns] = {label: {} for label in gathered.asked}
    for key, values in output.columns.items():
        label, name = key.split("/")
        columns[label][name] = values
    return Outcome(columns, **output.facts)


def stacker_folds(plan: Plan, rows: Integers) -> list[Integers]:
    """The folds that the stacker learns from: the plan's number, or a sample of large data."""
    count = max(FOLDS, math.ceil(len(rows) / MOST_STACKER_ROWS))
    wanted = min(plan.folds, max(MOST_STACKER_ROWS * count // len(rows), 1))
    return [rows[part] for part in k_fold(len(rows), count, plan.lineup.seed)[:wanted]]


def _cross_fit(
    plan: Plan,
    competition: Competition,
    runner: Runner,
    finals: Sequence[tuple[Data, Fold | None]],
    hidden: Integers,
) -> tuple[list[dict[str, Output]], Gathered]:
    """Run the final fits and the folds as one batch. Returns the finals' outputs, by name."""
    data = competition.graded.data
    folds = stacker_folds(plan, np.delete(np.arange(len(data.target)), hidden))
    requests = [*finals, *((data, Fold(rows, hidden)) for rows in folds)]
    # Model by model, so that the slow first ones run side by side and the quick ones fill in.
    jobs = [
        job
        for same_model in zip(*(plan.lineup.fits(*request) for request in requests), strict=True)
        for job in same_model
    ]
    outputs: list[dict[str, Output]] = [{} for _ in requests]
    for place, ((fit, _), output) in enumerate(zip(jobs, runner(jobs), strict=True)):
        outputs[place % len(requests)][fit.name] = output

    rows = np.concatenate(folds)
    validation = plan.lineup.evidence(outputs[len(finals) :], competition.describe(rows))
    seconds = {name: sum(fold[name].facts["seconds"] for fold in outputs) for name in outputs[0]}
    return outputs[: len(finals)], Gathered(folds, validation, data.target[rows], {}, seconds)
