"""Suit a preset to the data: drop what has nothing to go on, size it, and pick from its grids."""

from collections.abc import Generator, Mapping, Sequence
from typing import Any

from podium.competitions.competition import Split
from podium.experiments.trials import Scored
from podium.options import Options
from solution.fits import Runner
from solution.pipeline import Pipeline
from solution.settings import Value, configure

# Asks for the scores of some models, and is sent them.
Climb = Generator[list[Any], list[float], Any]

# As a share of the score. A smaller gain is mostly noise, and the next step may cost more time.
LEAST_GAIN = 0.005


def suited(pipeline: Pipeline, split: Split, options: Options, runner: Runner) -> Pipeline:
    """The choices are made on held-out training rows, one setting at a time."""
    kind, data, preset = pipeline.kind, split.train, pipeline.kind.presets[options.preset]
    if not options.predictors:
        own = pipeline.plugged_predictors
        pipeline = pipeline.only(n for n in pipeline.predictors if n in own or kind.suits(n, data))
    pipeline = pipeline.configured(preset.sized(data))
    grids = {
        name: {setting: values for setting, values in grid.items() if kind.suits(setting, data)}
        for name, grid in preset.grids.items()
        if name in pipeline.predictors
    }
    quick = pipeline.configured(preset.choosing_settings).predictors
    climbs = {name: climb(quick[name], grid) for name, grid in grids.items() if grid}
    if not climbs:
        return pipeline
    fold = split.splitter.folds(data, 1, pipeline.seed)[0]
    held_out = Scored.of(pipeline, split.splitter, data, fold).head(preset.choosing_rows)
    asked, chosen = {name: next(each) for name, each in climbs.items()}, {}
    # All the climbs take each step together, so that their fits run side by side.
    while asked:
        models = [(name, model) for name, wanted in asked.items() for model in wanted]
        scores = iter(held_out.judge(pipeline, models, runner, kind.choosing or pipeline.metric))
        for name, wanted in list(asked.items()):
            try:
                asked[name] = climbs[name].send([next(scores) for _ in wanted])
            except StopIteration as top:
                chosen[name] = {setting: getattr(top.value, setting) for setting in grids[name]}
                del asked[name]
    return pipeline.configured(chosen)


def climb(model: Any, grid: Mapping[str, Sequence[Value]]) -> Climb:
    """For each setting in turn, move to the next of its values for as long as that gains."""
    scores: dict[Any, float] = {}
    for setting, values in grid.items():
        while True:
            at = values.index(getattr(model, setting))
            nearby = [configure(model, {setting: v}) for v in values[max(at - 1, 0) : at + 2]]
            if untried := [each for each in nearby if each not in scores]:
                scores |= zip(untried, (yield untried), strict=True)
            best = max(nearby, key=scores.__getitem__)
            if scores[best] - scores[model] <= LEAST_GAIN * abs(scores[model]):
                break
            model = best
    return model
