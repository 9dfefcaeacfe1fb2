"""The file to hand in, and the facts of the run that made it."""

from pathlib import Path
from typing import Any

from podium.execution.progress import stage
from podium.experiments.experiment import Experiment
from podium.experiments.leaks import require_no_leak
from podium.store.files import drafting
from solution.predictor import SCORE
from solution.stacking import Stack
from validation.formats import Format


def checked_file(experiment: Experiment, form: Format, path: Path) -> bytes:
    evaluation = experiment.evaluation
    with stage(experiment.runner.bars, "Stacking"):
        content = form.render(evaluation.test[SCORE])
        require_no_leak(experiment)
    require_format(form, content, path)
    return content


def require_format(form: Format, content: bytes, path: Path) -> None:
    """Read it back through the format check, from a draft beside `path`."""
    with drafting(path) as draft:
        draft.write_bytes(content)
        form.read(draft)


def facts_of(experiment: Experiment) -> dict[str, Any]:
    """What JSON can hold."""
    competition, split, options = experiment.competition, experiment.split, experiment.options
    evaluation, pipeline = experiment.evaluation, experiment.pipeline
    stack = evaluation.fitted.stack
    estimates = {metric.name: evaluation.estimate(metric) for metric in competition.metrics}
    values = {name: estimate.value for name, estimate in estimates.items()}
    settings = {
        **options.choices,
        "metric": pipeline.metric.name,
        "predictors": list(pipeline.predictors),
        "stacker": pipeline.stacker_name,
        "plugins": [plugin.path.name for plugin in experiment.plugins],
        **{f"{m}.{name}": v for m, own in pipeline.settings.items() for name, v in own.items()},
    }
    return {
        "task": competition.name,
        "metric": pipeline.metric.name,
        "estimate": values[pipeline.metric.name],
        "interval": estimates[pipeline.metric.name].interval,
        "basis": split.basis,
        "scores": {name: [e.value, e.low, e.high] for name, e in estimates.items()},
        "measured": {metric.name: evaluation.measured(metric) for metric in competition.metrics},
        "course": competition.figures(split.truth, evaluation.decisions, values),
        "stack": _in_words(stack),
        "weights": stack.weights,
        "choices": stack.choices,
        "settings": settings,
        "inputs": list(split.inputs),
        "notes": experiment.notes,
    }


def _in_words(stack: Stack) -> str:
    shares = (f"{name} ({weight:.0%})" for name, weight in stack.weights.items())
    return stack.method.format(", ".join(shares))
