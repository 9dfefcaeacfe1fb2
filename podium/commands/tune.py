"""`podium tune`: search the predictors' settings, then the stacker's, then check the result."""

import math
import time
from dataclasses import dataclass, replace
from pathlib import Path

from features.errors import InputError
from podium.contest import open_contest
from podium.options import Options
from podium.plan import Plan
from podium.progress import stage
from podium.store.studies import open_studies, study_path
from podium.store.tuned import Tuned, read_tuned, tuned_path, write_tuned
from podium.tuning.holdouts import Holdouts
from podium.tuning.searcher import Searcher
from solution.search import Budget, Search
from solution.settings import Value
from validation.intervals import Estimate, paired_gain

DEFAULT_TRIALS = 30
LEAST_SEARCH_SHARE = 0.6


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
    start = time.monotonic()
    with open_contest(folder, options) as contest:
        # One fold is enough to rank stacks, and leaves the time to the trials.
        defaults, earlier = (replace(plan, folds=1) for plan in (contest.untuned, contest.plan))
        competition, runner, metric = contest.competition, contest.runner, defaults.metric
        holdouts = Holdouts.of(defaults, competition, runner)
        data = competition.training_digest()
        path = tuned_path(options.workdir, defaults.task.name, metric.name, data)
        with open_studies(study_path(path)) as storage:
            with stage(runner.bars, "Fitting the defaults"):
                fitting_seconds = holdouts.checked(defaults)[1]
            # The stacker's search and the last check each need the whole stack fitted once more.
            seconds = (minutes or math.inf) * 60
            deadline = start + max(seconds - 2 * fitting_seconds, seconds * LEAST_SEARCH_SHARE)
            budget = Budget(trials or (math.inf if minutes else DEFAULT_TRIALS), deadline)
            searches = Searcher(holdouts, earlier, storage, options).run(budget)
            summaries = [_summarise(search, defaults) for search in searches]

            best = defaults.configured({found.model: found.settings for found in summaries})
            plans = {"defaults": defaults, "earlier": earlier, "tuned": best}
            if earlier == defaults:
                del plans["earlier"]
            with stage(runner.bars, "Checking on rows that the search never saw"):
                decisions = {name: holdouts.checked(plan)[0] for name, plan in plans.items()}
            gains = {name: holdouts.gain(holdouts.check, made) for name, made in decisions.items()}
            winner = max(gains, key=gains.__getitem__)
            notes = [*contest.notes, *_store(path, data, plans[winner], defaults)]
    rows = holdouts.check.asked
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
