"""From the user's options to the pipeline that will run."""

from collections.abc import Sequence

from features.builders.categories import WithCategories
from features.errors import InputError, choose
from podium.competitions.competition import Competition
from podium.execution.external import External
from podium.execution.plugins import Plugin
from podium.options import Options
from podium.store.tuned import Tuned
from solution.kind import ALONE
from solution.pipeline import Pipeline
from solution.stacking import CANDIDATES, FEATURES

STACK = "stack"  # its name on a leaderboard


def make_pipeline(
    competition: Competition, options: Options, plugins: Sequence[Plugin]
) -> Pipeline:
    kind, metric = competition.kind, competition.metric(options.metric)
    preset = choose(kind.presets, options.preset, "preset")
    # A preset's own stacker is a quicker one, which would not use a plug-in's features.
    usual = None if any(plugin.builders for plugin in plugins) else preset.stacker
    stacker_name, folds = options.stacker or usual or next(iter(kind.stackers)), preset.folds
    if len(options.predictors) == 1 and not (options.stacker or plugins):
        # Whoever names one method wants that method's answer, not a meta-learner's on top of it.
        stacker_name, folds = ALONE, 1

    predictors, builders = dict(kind.predictors), dict(competition.builders)
    plugged_predictors: dict[str, str] = {}
    plugged_builders: dict[str, str] = {}
    for plugin in plugins:
        taken = {*predictors, *kind.stackers, FEATURES, STACK, CANDIDATES}
        own = {
            model.path.name if isinstance(model, External) and name in taken else name: model
            for name, model in plugin.predictors.items()
        }
        clashes = (own.keys() & taken) | (plugin.builders.keys() & builders.keys())
        if clashes:
            raise InputError.at(plugin.path, None, f"the name {min(clashes)!r} is already taken")
        predictors |= own
        builders |= {name: WithCategories(name, each) for name, each in plugin.builders.items()}
        plugged_predictors |= dict.fromkeys(own, plugin.version)
        plugged_builders |= dict.fromkeys(plugin.builders, plugin.version)
    for group in options.without:
        choose(builders, group, "feature group")

    joining = [kind.feature_user] if kind.feature_user and plugged_builders else []
    names = options.predictors or [*preset.predictors, *joining, *plugged_predictors]
    names = [*names, *(name for name, each in predictors.items() if isinstance(each, External))]
    pipeline = Pipeline(
        kind,
        metric,
        {name: choose(predictors, name, "predictor") for name in names},
        {group: builder for group, builder in builders.items() if group not in options.without},
        stacker_name,
        choose(kind.stackers, stacker_name, "stacker"),
        folds,
        options.seed,
        plugged_predictors,
        plugged_builders,
    )
    return pipeline.configured(preset.settings)


def with_tuned(pipeline: Pipeline, tuned: Tuned, named: bool) -> tuple[Pipeline, list[str]]:
    """A model unknown to this run may be a plug-in's. In a `named` file it may be a typo."""
    known = {**pipeline.kind.predictors, **pipeline.kind.stackers, **pipeline.models}
    unknown = [name for name in tuned.settings if name not in known]
    try:
        for name in unknown:
            if named and name not in tuned.plugged:
                choose(known, name, "model")
        configured = pipeline.configured(tuned.settings)
    except InputError as error:
        raise InputError.at(tuned.path, None, str(error)) from error
    idle = (name for name in tuned.settings if name in known and name not in pipeline.models)
    return configured, [
        *(f"Its settings of {name!r} wait for a run that has that model." for name in idle),
        *(f"Its settings of {name!r} wait for a plug-in of that name." for name in unknown),
    ]
