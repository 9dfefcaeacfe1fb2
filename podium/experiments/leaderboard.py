"""Each predictor and the stack side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

from podium.display.phrases import change, noise
from podium.display.results import Table
from podium.experiments.configuration import STACK
from podium.experiments.evaluation import Evaluation
from validation.intervals import Estimate


@dataclass(frozen=True)
class Entry:
    """`behind` is how far the stack is ahead of this predictor, on the same rows."""

    name: str
    score: Estimate
    behind: Estimate | None
    weight: float | None
    seconds: float


def contenders(stacked: Evaluation) -> dict[str, Evaluation]:
    """The stack, and each predictor on its own."""
    pipeline = stacked.fitted.pipeline
    alone = {name: stacked.restacked(pipeline.alone(name)) for name in pipeline.predictors}
    return {STACK: stacked, **alone}


def rank(evaluations: dict[str, Evaluation]) -> list[Entry]:
    """Entries on the validation rows: the stack, then the predictors from the best down."""
    stacked = evaluations[STACK]
    fitted, weights = stacked.fitted, stacked.fitted.stack.weights
    entries = [
        Entry(name, own.estimate(), stacked.gain_over(own), weights.get(name), fitted.seconds[name])
        for name, own in evaluations.items()
        if own is not stacked
    ]
    entries.sort(key=lambda entry: -stacked.metric.gain(entry.score.value))
    total = sum(fitted.seconds.values()) + fitted.stacking.seconds
    return [Entry(STACK, stacked.estimate(), None, None, total), *entries]


def as_table(entries: Sequence[Entry], metric: str) -> Table:
    rows = [
        (
            entry.name,
            entry.score,
            entry.behind and f"{change(-entry.behind.value)}, {noise(entry.behind)}",
            None if entry.weight is None else f"{entry.weight:.0%}",
            f"{entry.seconds:.1f}",
        )
        for entry in entries
    ]
    return Table(
        ["Model", f"{metric} (95% interval)", "Against the stack", "Weight", "Seconds"], rows
    )
