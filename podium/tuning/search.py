"""Optuna searches over settings: one study for each model, sharing a budget of trials and time."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import FrozenTrial, TrialState, create_trial

from solution.settings import Choice, Range, Value, briefly, configure, search_space, settings_of

FINISHED = (TrialState.COMPLETE, TrialState.PRUNED)
ROUND = 4  # trials of one model that can run side by side
PRUNED_SHARE = 1 / 3
# The step under which a brief fit's score is stored. Step 0 has scores from a part of the rows.
GLIMPSE = 1

Settings: TypeAlias = dict[str, Value]
# Scores for named models, higher being better.
Judge: TypeAlias = Callable[[Sequence[tuple[str, Any]]], list[float]]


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
    study = optuna.create_study(
        storage=storage, study_name=title, direction="maximize", load_if_exists=True
    )
    if study.user_attrs.get("files", files) != files:
        return open_study(storage, f"{title}-{files}", files)
    study.set_user_attr("files", files)
    return study


class Search:
    """The study of one model. `starts` are tried first, in order: the defaults, above all.

    Trials come in rounds. Each depends only on the seed, its number and the rounds before its own,
    and is stored when it is finished. So neither the cores nor a stop change what is tried.
    """

    def __init__(self, study: optuna.Study, name: str, starts: Sequence[Any], seed: int) -> None:
        self.study, self.name, self.model, self.seed = study, name, starts[0], seed
        self.space = search_space(self.model)
        self.starts = [{key: settings_of(start)[key] for key in self.space} for start in starts]
        self.finished = study.get_trials(states=FINISHED)
        study.set_user_attr("model", name)

    def best(self) -> tuple[Settings, float | None]:
        """The best settings so far, as far as they differ from the defaults, and their score."""
        complete = [trial for trial in self.finished if trial.state == TrialState.COMPLETE]
        if not complete:
            return {}, None
        best = max(complete, key=lambda trial: trial.values[0])
        return {k: v for k, v in best.params.items() if v != self.starts[0][k]}, best.values[0]

    def propose(self, running: Sequence[Settings]) -> Settings | None:
        """What to try after the `running` ones. None if that depends on their scores."""
        tried = [*(trial.params for trial in self.finished), *running]
        if running and len(tried) % ROUND == 0:
            return None
        if untried := [start for start in self.starts if start not in tried]:
            return untried[0]
        seed = (self.seed + len(tried)) % 2**32
        sampler = optuna.samplers.TPESampler(n_startup_trials=ROUND, seed=seed)
        past = optuna.create_study(direction="maximize", sampler=sampler)
        sampled = {key: _sampled(values) for key, values in self.space.items()}
        for trial in self._earlier_rounds:
            params = {key: _within(sampled[key], value) for key, value in trial.params.items()}
            past.add_trial(_trial(params, sampled, trial.value, trial.state))
        return past.ask(sampled).params

    def is_hopeless(self, settings: Settings, glimpse: float) -> bool:
        """Against pruned trials too, or the bar would rise with each one that is pruned."""
        earlier = [trial.intermediate_values.get(GLIMPSE) for trial in self._earlier_rounds]
        if settings in self.starts or not (others := [g for g in earlier if g is not None]):
            return False
        return bool(glimpse < np.quantile(others, PRUNED_SHARE))

    def record(self, settings: Settings, glimpse: float | None, score: float | None) -> None:
        """With no score, the trial was pruned."""
        stored = {key: _stored(values) for key, values in self.space.items()}
        state = TrialState.PRUNED if score is None else TrialState.COMPLETE
        trial = _trial(settings, stored, score, state)
        trial.intermediate_values = {} if glimpse is None else {GLIMPSE: glimpse}
        self.study.add_trial(trial)
        self.finished.append(trial)

    @property
    def _earlier_rounds(self) -> list[FrozenTrial]:
        return self.finished[: len(self.finished) // ROUND * ROUND]


def run_searches(
    searches: Sequence[Search],
    shares: Mapping[str, float],
    judge: Judge,
    budget: Budget,
    batch: int,
    on_trial: Callable[[], None],
) -> None:
    while searches and (left := budget.left(sum(len(s.finished) for s in searches))) > 0:
        asked = _next_trials(searches, shares, int(min(batch, left)))
        models = dict(enumerate((s.name, configure(s.model, settings)) for s, settings in asked))
        brief = {n: (name, briefly(model)) for n, (name, model) in models.items()}
        brief = {n: named for n, named in brief.items() if named != models[n]}
        glimpses = dict(zip(brief, judge(list(brief.values())), strict=True))
        for n, glimpse in glimpses.items():
            if asked[n][0].is_hopeless(asked[n][1], glimpse):
                del models[n]
        scores = dict(zip(models, judge(list(models.values())), strict=True))
        for n, (search, settings) in enumerate(asked):
            search.record(settings, glimpses.get(n), scores.get(n))
        on_trial()


def _next_trials(
    searches: Sequence[Search], shares: Mapping[str, float], most: int
) -> list[tuple[Search, Settings]]:
    """Each goes to the search that is furthest behind its share."""
    running: dict[Search, list[Settings]] = {search: [] for search in searches}
    asked = []
    for _ in range(most):
        search = min(
            searches, key=lambda s: (len(s.finished) + len(running[s]) + 0.1) / shares[s.name]
        )
        if (settings := search.propose(running[search])) is None:
            break
        running[search].append(settings)
        asked.append((search, settings))
    return asked


def _trial(
    settings: Settings, space: dict[str, BaseDistribution], score: float | None, state: TrialState
) -> FrozenTrial:
    value = score if state == TrialState.COMPLETE else None
    return create_trial(params=settings, distributions=space, value=value, state=state)


def _stored(values: Range | Choice) -> BaseDistribution:
    if isinstance(values, Choice):
        return CategoricalDistribution(values)
    numbers: Any = IntDistribution if values.whole else FloatDistribution
    return numbers(values.low, values.high, log=values.log and values.low > 0)


def _sampled(values: Range | Choice) -> BaseDistribution:
    if isinstance(values, Range) and values.log and not values.low:
        values = replace(values, low=1)
    return _stored(values)


def _within(distribution: BaseDistribution, value: Any) -> Any:
    if isinstance(distribution, IntDistribution | FloatDistribution):
        return max(value, distribution.low)
    return value
