"""From the user's options to the models that will run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from features.errors import InputError, choose
from features.extras import require_extra
from podium.execution.plugins import Plugin
from podium.options import Options
from podium.store.tuned import Tuned
from podium.tasks import aimed_metric
from podium.tasks.task import ALONE, Task
from solution.lineup import FEATURES, Lineup
from solution.settings import Value, configure, settings_of
from validation.metrics import METRICS, Metric

STACK = "stack"  # its name on a leaderboard


@dataclass(frozen=True)
class Plan:
    """The stacker learns from `folds` of the five folds."""

    task: Task
    metric: Metric
    lineup: Lineup
    stacker_name: str
    folds: int

    @property
    def models(self) -> dict[str, Any]:
        return {**self.lineup.predictors, self.stacker_name: self.lineup.stacker}

    @property
    def settings(self) -> dict[str, dict[str, Value]]:
        return {name: settings_of(model) for name, model in self.models.items()}

    def configured(self, settings: Mapping[str, Mapping[str, Value]]) -> Self:
        """With other settings. Those of models that are not in the plan are passed over."""
        models = {}
        for name, model in self.models.items():
            try:
                models[name] = configure(model, settings.get(name, {}))
            except InputError as error:
                raise InputError(f"[{name}] {error}") from error
        stacker = models.pop(self.stacker_name)
        return replace(self, lineup=replace(self.lineup, predictors=models, stacker=stacker))

    def tuned(self, tuned: Tuned | None) -> Self:
        if tuned is None:
            return self
        try:
            for name in tuned.settings:
                choose({**self.task.predictors, **self.task.stackers, **self.models}, name, "model")
            return self.configured(tuned.settings)
        except InputError as error:
            raise InputError.at(tuned.path, None, str(error)) from error

    def only(self, names: Sequence[str]) -> Self:
        predictors = {name: self.lineup.predictors[name] for name in names}
        return replace(self, lineup=replace(self.lineup, predictors=predictors))

    def plain(self) -> Self | None:
        """The plan without plug-ins and with every feature group, if that is another plan."""
        lineup = self.lineup
        own = {n: p for n, p in lineup.predictors.items() if n not in lineup.plugged_predictors}
        plain = Lineup(own, lineup.stacker, self.task.builders, lineup.seed)
        same = own == lineup.predictors and plain.builders == lineup.builders
        return None if same or not own else replace(self, lineup=plain)


def make_plan(task: Task, options: Options, plugins: Sequence[Plugin]) -> Plan:
    metric = METRICS[aimed_metric(task.name, options.metric)]
    preset = choose(task.presets, options.preset, "preset")
    stacker_name, folds = options.stacker or next(iter(task.stackers)), preset.folds
    if len(options.predictors) == 1 and not (options.stacker or plugins):
        # Whoever names one method wants that method's answer, not a meta-learner's on top of it.
        stacker_name, folds = ALONE, 1
    stacker = choose(task.stackers, stacker_name, "stacker")

    predictors, builders = dict(task.predictors), dict(task.builders)
    plugged_predictors: dict[str, str] = {}
    plugged_builders: dict[str, str] = {}
    for plugin in plugins:
        clashes = (plugin.predictors.keys() & {*predictors, *task.stackers, FEATURES, STACK}) | (
            plugin.builders.keys() & builders.keys()
        )
        if clashes:
            raise InputError.at(plugin.path, None, f"the name {min(clashes)!r} is already taken")
        predictors |= plugin.predictors
        builders |= plugin.builders
        plugged_predictors |= dict.fromkeys(plugin.predictors, plugin.digest)
        plugged_builders |= dict.fromkeys(plugin.builders, plugin.digest)
    for group in options.without:
        choose(builders, group, "feature group")

    names = options.predictors or [*preset.predictors, *plugged_predictors]
    lineup = Lineup(
        {name: choose(predictors, name, "predictor") for name in names},
        stacker,
        {group: builder for group, builder in builders.items() if group not in options.without},
        options.seed,
        plugged_predictors,
        plugged_builders,
    )
    for model in lineup.predictors.values():
        if extra := getattr(model, "extra", None):
            require_extra(*extra)
    return Plan(task, metric, lineup, stacker_name, folds).configured(preset.settings)
