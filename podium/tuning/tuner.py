"""Search the predictors' settings, then the stacker's, then check the result."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from podium.display import phrases
from podium.display.results import Result, Table
from podium.execution.progress import stage
from podium.experiments.experiment import Experiment
from podium.experiments.leaks import require_no_leak
from podium.store.studies import open_studies
from podium.store.tuned import Tuned, write_tuned
from podium.tuning.holdouts import Holdouts
from podium.tuning.search import Budget, Search
from podium.tuning.searcher import Searcher
from solution.pipeline import Pipeline
from solution.settings import Value
from validation.intervals import Estimate, paired_gain

DEFAULT_TRIALS = 30
LEAST_SEARCH_SHARE = 0.6
WHOSE = {"defaults": "the defaults", "earlier": "your earlier settings", "tuned": "the tuned ones"}


@dataclass(frozen=True)
class Searched:
    """One model's search. The scores are on the search's own holdout, and are no estimate."""

    model: str
    trials: int
    pruned: int
    best: float | None
    settings: dict[str, Value]


@dataclass(frozen=True)
class Tuning(Result):
    """`checked` has the stack's score on rows that the search never saw, by whose settings it ran.

    `winner` is whose stand: "defaults", "earlier" or "tuned". `gain` is tuned over defaults.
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
    inputs: list[str]
    notes: list[str]

    def summary(self) -> Iterator[str | Table]:
        yield from self.inputs
        yield f"{self.task}: {self.trials} trials for {self.metric}, kept in {self.study}."
        yield Table(
            ["Model", "Trials", "Pruned", f"Best {self.metric} on the search rows", "Its settings"],
            [
                (
                    s.model,
                    s.trials,
                    s.pruned,
                    s.best and f"{s.best:.4f}",
                    phrases.settings(s.settings) or "the defaults",
                )
                for s in self.searches
            ],
        )
        yield from self._check()
        if self.adopted:
            yield f"Adopted: submit and validate will use {self.path}, under this preset."
        else:
            yield f"Not adopted: {WHOSE[self.winner]} did at least as well, and stay."
        yield from (*self.notes, "")

    def _check(self) -> Iterator[str]:
        if not any(search.settings for search in self.searches):
            yield "No trial beat the defaults."
            return
        scores = ", ".join(f"{s:.4f} with {WHOSE[name]}" for name, s in self.checked.items())
        yield f"On other training rows, which the search never saw, the stack scores {scores}."
        yield f"Against the defaults, the tuned settings are {phrases.comparison(self.gain)}."
        yield "These scores only compare settings. For the score to expect, run submit."


def tune_experiment(
    experiment: Experiment,
    inputs: list[str],
    start: float,
    trials: int | None,
    minutes: float | None,
) -> Tuning:
    """`inputs` are the digests of the files. The `minutes` count from `start`."""
    require_no_leak(experiment)
    # One fold is enough to rank stacks, and leaves the time to the trials.
    defaults, earlier = (replace(p, folds=1) for p in (experiment.untuned, experiment.pipeline))
    files, bars, metric = experiment.tuned_files, experiment.runner.bars, defaults.metric
    holdouts = Holdouts.of(defaults, experiment.split, experiment.runner)
    with open_studies(files.study) as storage:
        with stage(bars, "Fitting the defaults"):
            fitting_seconds = holdouts.checked(defaults)[1]
        # The stacker's search and the last check each need the whole stack fitted once more.
        seconds = (minutes or math.inf) * 60
        deadline = start + max(seconds - 2 * fitting_seconds, seconds * LEAST_SEARCH_SHARE)
        budget = Budget(trials or (math.inf if minutes else DEFAULT_TRIALS), deadline)
        searches = Searcher(holdouts, earlier, storage, experiment.options, inputs).run(budget)
        summaries = [_summarise(search, defaults) for search in searches]

        best = defaults.configured({found.model: found.settings for found in summaries})
        pipelines = {"defaults": defaults, "earlier": earlier, "tuned": best}
        if earlier == defaults:
            del pipelines["earlier"]
        with stage(bars, "Checking on rows that the search never saw"):
            decisions = {name: holdouts.checked(each)[0] for name, each in pipelines.items()}
        check = holdouts.check
        gains = {name: check.gain(metric, made) for name, made in decisions.items()}
        winner = max(gains, key=gains.__getitem__)
        notes = [*experiment.notes, *_store(experiment, pipelines[winner])]
    return Tuning(
        task=experiment.competition.name,
        metric=metric.name,
        trials=sum(summary.trials for summary in summaries),
        searches=summaries,
        checked={name: metric.gain(gain) for name, gain in gains.items()},
        gain=paired_gain(
            metric, check.truth, decisions["tuned"], decisions["defaults"], check.cases
        ),
        winner=winner,
        adopted=winner == "tuned",
        path=files.path,
        study=files.study,
        inputs=list(experiment.split.inputs),
        notes=notes,
    )


def _summarise(search: Search, pipeline: Pipeline) -> Searched:
    (settings, gain), trials = search.best(), search.finished
    pruned = sum(trial.state.name == "PRUNED" for trial in trials)
    best = None if gain is None else pipeline.metric.gain(gain)
    return Searched(search.name, len(trials), pruned, best, settings)


def _store(experiment: Experiment, winner: Pipeline) -> list[str]:
    """Write the winner's settings. What was stored stays, unless the winner has another value."""
    files, defaults = experiment.tuned_files, experiment.untuned.settings
    stored = files.own() or Tuned(files.path, files.data, {}, [])
    settings = dict(stored.settings)
    for model, values in winner.settings.items():
        kept = stored.settings.get(model, {})
        settings[model] = {
            n: v for n, v in values.items() if v != defaults[model][n] or v == kept.get(n)
        }
    settings = {model: values for model, values in settings.items() if values}
    if settings == stored.settings:
        return []
    plugged = [name for name in settings if name in (*stored.plugged, *winner.plugged_predictors)]
    replaced = write_tuned(Tuned(files.path, files.data, settings, plugged))
    return [f"The earlier settings are kept in {replaced}."] if replaced else []
