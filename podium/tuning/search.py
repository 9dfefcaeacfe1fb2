"""Optuna searches over settings: one study for each model, sharing a budget of trials and time."""

import math
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import TrialState

from solution.settings import Choice, Range, Value, configure, search_space, settings_of

FINISHED = (TrialState.COMPLETE, TrialState.PRUNED)
RANDOM_TRIALS = 5
PRUNED_BELOW_PERCENTILE = 50

# Scores for named models, higher being better: on a part of the data if `quick`, else on all.
Judge: TypeAlias = Callable[[Sequence[tuple[str, Any]], bool], list[float]]


@dataclass(frozen=True)
class Budget:
    """`trials` counts those of earlier runs too. `deadline` is on the `time.monotonic` clock."""

    trials: float
    deadline: float

    def left(self, done: int) -> float:
        return self.trials - done if time.monotonic() < self.deadline else 0

    def split(self, share: float) -> tuple["Budget", "Budget"]:
        """A first part, and a last one that is `share` of the trials and of the time left."""
        if math.isinf(self.trials):
            first = last = math.inf
        else:
            last = int(self.trials * share)
            first = self.trials - last
        now = time.monotonic()
        return Budget(first, now + (self.deadline - now) * (1 - share)), Budget(last, self.deadline)


def open_study(storage: Any, title: str, files: str) -> optuna.Study:
    """A study belongs to the `files` that first opened it. Other files get one of their own."""
    pruner = optuna.pruners.PercentilePruner(PRUNED_BELOW_PERCENTILE, n_startup_trials=3)
    study = optuna.create_study(
        storage=storage, study_name=title, direction="maximize", pruner=pruner, load_if_exists=True
    )
    if study.user_attrs.get("files", files) != files:
        return open_study(storage, f"{title}-{files}", files)
    study.set_user_attr("files", files)
    return study


class Search:
    """The study of one model. `starts` are tried first, in order: the defaults, above all."""

    def __init__(self, study: optuna.Study, name: str, starts: Sequence[Any], seed: int) -> None:
        self.study, self.name, self.model, self.seed = study, name, starts[0], seed
        self.space = {key: _distribution(v) for key, v in search_space(self.model).items()}
        self.study.set_user_attr("model", name)
        for trial in self.study.get_trials(deepcopy=False, states=[TrialState.RUNNING]):
            self.study.tell(trial.number, state=TrialState.FAIL)  # Its process was stopped.
        self.starts = [{key: settings_of(start)[key] for key in self.space} for start in starts]
        tried = [
            trial.system_attrs.get("fixed_params", trial.params)
            for trial in self.study.get_trials(states=[*FINISHED, TrialState.WAITING])
        ]
        for settings in self.starts:
            if settings not in tried:
                self.study.enqueue_trial(settings)
                tried.append(settings)

    @property
    def finished(self) -> list[optuna.trial.FrozenTrial]:
        return self.study.get_trials(deepcopy=False, states=FINISHED)

    def best(self) -> tuple[dict[str, Value], float | None]:
        """The best settings so far, as far as they differ from the defaults, and their score."""
        complete = [trial for trial in self.finished if trial.state == TrialState.COMPLETE]
        if not complete:
            return {}, None
        best = max(complete, key=lambda trial: trial.values[0])
        return {k: v for k, v in best.params.items() if v != self.starts[0][k]}, best.values[0]

    def ask(self) -> tuple[optuna.Trial, Any]:
        # Seeded by the trial's number, so a resumed search does not repeat its first draws.
        seed = (self.seed + len(self.study.get_trials(deepcopy=False))) % 2**32
        self.study.sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=seed)
        trial = self.study.ask(self.space)
        return trial, configure(self.model, trial.params)


def run_searches(
    searches: Sequence[Search],
    shares: Mapping[str, float],
    judge: Judge,
    budget: Budget,
    batch: int,
    on_trial: Callable[[], None],
) -> None:
    """Give each next trial to the search that is furthest behind its share."""
    while searches and (left := budget.left(sum(len(s.finished) for s in searches))) > 0:
        counts = Counter({search.name: len(search.finished) for search in searches})
        asked = []
        for _ in range(int(min(batch, left))):
            search = min(searches, key=lambda s: (counts[s.name] + 0.1) / shares[s.name])
            counts[search.name] += 1
            asked.append((search, *search.ask()))

        survivors = []
        glimpses = judge([(search.name, model) for search, _, model in asked], True)
        for (search, trial, model), glimpse in zip(asked, glimpses, strict=True):
            trial.report(glimpse, step=0)
            if trial.should_prune() and trial.params not in search.starts:
                search.study.tell(trial, state=TrialState.PRUNED)
            else:
                survivors.append((search, trial, model))
        scores = judge([(search.name, model) for search, _, model in survivors], False)
        for (search, trial, _), score in zip(survivors, scores, strict=True):
            search.study.tell(trial, score)
        on_trial()


def _distribution(values: Range | Choice) -> BaseDistribution:
    if isinstance(values, Choice):
        return CategoricalDistribution(values)
    if values.whole:
        return IntDistribution(int(values.low), int(values.high), log=values.log)
    return FloatDistribution(values.low, values.high, log=values.log)
