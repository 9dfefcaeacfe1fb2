"""`podium tune`: search the predictors' settings, then the stacker's, then check the result."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from features.errors import InputError
from podium.contest import Contest, open_contest
from podium.options import Options
from podium.pipeline import gather_holdout
from podium.plan import Plan
from podium.progress import stage
from podium.store.digests import digest
from podium.store.studies import open_studies, study_path
from podium.store.tuned import Tuned, read_tuned, tuned_path, write_tuned
from podium.tuning import Holdouts
from solution.search import Budget, Judge, Search, run_searches
from solution.settings import Value, search_space
from validation.intervals import Estimate, paired_gain

DEFAULT_TRIALS = 30
STACKER_SHARE = 0.25


@dataclass(frozen=True)
class Searched:
    """One model's search. The scores are on the search's own holdout, and are no estimate."""

    model: str
    trials: int
    pruned: int
    best: float | None
    settings: dict[str, Value]


@dataclass(frozen=True)
class Tuning:
    """`checked` has the stack's score on rows that the search never saw, by whose settings it ran.

    `winner` is the best of them: "defaults", "earlier" or "tuned". `gain` is tuned over defaults.
    """

    task: str
    metric: str
    trials: int
    searches: list[Searched]
    checked: dict[str, float]
    gain: Estimate
    winner: str
    adopted: bool
    path: Path
    study: Path
    notes: list[str]


def tune(
    folder: Path, options: Options, trials: int | None = None, minutes: float | None = None
) -> Tuning:
    if (trials is not None and trials < 1) or (minutes is not None and not minutes > 0):
        raise InputError("--trials and --minutes must be above zero")
    budget = Budget(
        trials or (math.inf if minutes else DEFAULT_TRIALS),
        time.monotonic() + (minutes or math.inf) * 60,
    )
    with open_contest(folder, options) as contest:
        defaults, competition = contest.untuned, contest.competition
        holdouts = Holdouts.of(defaults, competition, contest.runner)
        data = competition.training_digest()
        path = tuned_path(options.workdir, defaults.task.name, defaults.metric.name, data)
        with open_studies(study_path(path)) as storage:
            searches = _Searcher(contest, holdouts, storage, options).run(budget)
            best = defaults.configured({search.name: search.best()[0] for search in searches})
            plans = {"defaults": defaults, "earlier": contest.plan, "tuned": best}
            if contest.plan == defaults:
                del plans["earlier"]
            with stage(contest.runner.bars, "Checking on rows that the search never saw"):
                decisions = {name: holdouts.checked(plan) for name, plan in plans.items()}
            gains = {name: holdouts.gain(holdouts.check, made) for name, made in decisions.items()}
            winner = max(gains, key=gains.__getitem__)
            notes = [*contest.notes, *_store(path, data, plans[winner], defaults)]
            metric, rows = defaults.metric, holdouts.check.asked
            summaries = [_summarise(search, defaults) for search in searches]
    truth, cases = competition.graded.data.target[rows], competition.describe(rows)
    return Tuning(
        task=defaults.task.name,
        metric=metric.name,
        trials=sum(summary.trials for summary in summaries),
        searches=summaries,
        checked={name: metric.gain(gain) for name, gain in gains.items()},
        gain=paired_gain(metric, truth, decisions["tuned"], decisions["defaults"], cases),
        winner=winner,
        adopted=winner == "tuned",
        path=path,
        study=study_path(path),
        notes=notes,
    )


@dataclass(frozen=True)
class _Searcher:
    contest: Contest
    holdouts: Holdouts
    storage: Any
    options: Options

    def run(self, budget: Budget) -> list[Search]:
        plan, holdouts, runner = self.contest.untuned, self.holdouts, self.contest.runner
        searches = [
            self._open(n) for n, model in plan.lineup.predictors.items() if search_space(model)
        ]
        share = 0.0
        if search_space(plan.lineup.stacker):
            share = STACKER_SHARE if searches else 1.0
        spare_trials = budget.trials if math.isinf(budget.trials) else int(budget.trials * share)
        first = Budget(
            budget.trials if math.isinf(budget.trials) else budget.trials - spare_trials,
            time.monotonic() + (budget.deadline - time.monotonic()) * (1 - share),
        )
        if searches:
            self._search(
                searches, holdouts.shares(), holdouts.judge_predictors, first, runner.workers.slots
            )
        rest = Budget(spare_trials if share else 0, budget.deadline)
        if rest.left(0):
            best = {search.name: search.best()[0] for search in searches}
            gathered = gather_holdout(
                plan.configured(best), holdouts.competition, runner, holdouts.search
            )
            searches.append(self._open(plan.stacker_name, best, plan.folds))
            judge = partial(holdouts.judge_stackers, gathered)
            self._search(searches[-1:], {plan.stacker_name: 1}, judge, rest, batch=1)
        return searches

    def _open(self, name: str, *conditions: object) -> Search:
        """Trials are comparable only under the same conditions, so those name the study."""
        plan, options = self.contest.untuned, self.options
        model = plan.models[name]
        fit = plan.lineup.fit_of(name, model, None)
        setting = (
            repr(model),
            list(fit.context.builders),
            fit.sources,
            options.seed,
            options.profile_totals,
        )
        title = f"{name}-{digest([setting, conditions])[:12]}"
        return Search(
            self.storage, title, name, [model, self.contest.plan.models[name]], options.seed
        )

    def _search(
        self,
        searches: Sequence[Search],
        shares: Mapping[str, float],
        judge: Judge,
        budget: Budget,
        batch: int,
    ) -> None:
        bars, metric = self.contest.runner.bars, self.contest.plan.metric
        bar = bars.add_task("Tuning", total=None if math.isinf(budget.trials) else budget.trials)

        def show() -> None:
            scores = {s.name: best for s in searches if (best := s.best()[1]) is not None}
            if scores:
                name = max(scores, key=scores.__getitem__)
                text = f"Tuning: best {metric.name} {metric.gain(scores[name]):.4f} ({name})"
                bars.update(bar, description=text, completed=sum(len(s.finished) for s in searches))

        show()
        run_searches(searches, shares, judge, budget, batch, show)


def _summarise(search: Search, plan: Plan) -> Searched:
    (settings, gain), trials = search.best(), search.finished
    pruned = sum(trial.state.name == "PRUNED" for trial in trials)
    best = None if gain is None else plan.metric.gain(gain)
    return Searched(search.name, len(trials), pruned, best, settings)


def _store(path: Path, data: str, winner: Plan, defaults: Plan) -> list[str]:
    """Write the winner's settings, keeping those of models that this run did not include."""
    earlier = read_tuned(path).settings if path.exists() else {}
    changed = {
        model: {name: v for name, v in values.items() if v != defaults.settings[model][name]}
        for model, values in winner.settings.items()
    }
    settings = {model: values for model, values in (earlier | changed).items() if values}
    if settings == earlier:
        return []
    kept = write_tuned(Tuned(path, data, settings))
    return [f"The earlier settings are kept in {kept}."] if kept else []
