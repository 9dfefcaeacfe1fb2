"""From the chances of each number of stars to the value that is best for the metric."""

import numpy as np

from features.arrays import Columns, Floats
from solution.evidence import BELIEF, Evidence
from solution.predictor import SCORE, STAR_CHANCES
from validation.cases import Cases
from validation.metrics import Metric

STARS = np.arange(1.0, 6.0)
# All values between two whole stars rank alike, so one stands for them.
CANDIDATES = np.arange(1.0, 5.5, 0.5)


def needs_chances(metric: Metric) -> bool:
    """Errors are least at the mean. A metric that counts hits needs the whole distribution."""
    return metric.higher_is_better


def offered_chances(evidence: Evidence) -> Floats | None:
    """Rows by stars: the mean chances of the predictors that give any."""
    tables = [
        np.column_stack([columns[name] for name in STAR_CHANCES])
        for columns in evidence.predictions.values()
        if STAR_CHANCES[0] in columns
    ]
    return np.mean(tables, axis=0) if tables else None


def best_expected(chances: Floats, metric: Metric, cases: Cases) -> Columns:
    """For each row, the candidate with the most expected hits; of equals, the nearest the mean."""

    def hits(truth: float, candidate: float) -> Floats:
        return metric.tally(np.full(len(cases), truth), np.full(len(cases), candidate), cases)[:, 0]

    mean = chances @ STARS
    worth = [
        sum(chance * hits(truth, candidate) for truth, chance in zip(STARS, chances.T, strict=True))
        - 1e-6 * np.abs(candidate - mean)
        for candidate in CANDIDATES
    ]
    named = dict(zip(STAR_CHANCES, chances.T, strict=True))
    return {SCORE: CANDIDATES[np.argmax(worth, axis=0)], BELIEF: mean, **named}
