"""From the probability of each level to the value that is best for the metric."""

import numpy as np

from features.arrays import Columns, Floats
from features.scale import Scale
from solution.predictor import PROBABILITY, SCORE
from solution.stacking import EXPECTED, MetaFeatures
from validation.cases import Cases
from validation.metrics import Metric


def needs_probabilities(metric: Metric) -> bool:
    return metric.best_guess != "mean"


def offered_probabilities(meta: MetaFeatures) -> Floats | None:
    """Rows by levels: the mean probabilities of the predictors that give any."""
    tables = (
        [values for name, values in columns.items() if name.startswith(PROBABILITY)]
        for columns in meta.predictions.values()
    )
    offered = [np.column_stack(table) for table in tables if table]
    return np.mean(offered, axis=0) if offered else None


def best_guess(probabilities: Floats, metric: Metric, cases: Cases, scale: Scale) -> Columns:
    mean = probabilities @ scale.values
    if metric.best_guess == "median":
        return {SCORE: _median(probabilities, scale), EXPECTED: mean}
    return {SCORE: _most_hits(probabilities, mean, metric, cases, scale), EXPECTED: mean}


def _median(probabilities: Floats, scale: Scale) -> Floats:
    """On a continuous scale, a level's probability is spread from halfway to each neighbour."""
    levels, up_to = np.array(scale.levels), probabilities.cumsum(axis=1)
    middle = (up_to[:, :-1] < 0.5).sum(axis=1)
    if scale.discrete:
        return levels[middle]
    edges = np.concatenate([levels[:1], (levels[:-1] + levels[1:]) / 2, levels[-1:]])
    rows = np.arange(len(middle))
    beyond = (up_to[rows, middle] - 0.5) / probabilities[rows, middle]
    return scale.clip(edges[middle + 1] - beyond * np.diff(edges)[middle])


def _most_hits(
    probabilities: Floats, mean: Floats, metric: Metric, cases: Cases, scale: Scale
) -> Floats:
    """For each row, the candidate with the most expected hits; of equals, the nearest the mean."""

    def hits(truth: float, candidate: float) -> Floats:
        return metric.tally(np.full(len(cases), truth), np.full(len(cases), candidate), cases)[:, 0]

    levels = np.array(scale.levels)
    # All values between two levels rank alike, so one stands for them.
    candidates = np.union1d(levels, (levels[:-1] + levels[1:]) / 2)
    worth = [
        sum(p * hits(truth, candidate) for truth, p in zip(levels, probabilities.T, strict=True))
        - 1e-6 * np.abs(candidate - mean)
        for candidate in candidates
    ]
    return candidates[np.argmax(worth, axis=0)]
