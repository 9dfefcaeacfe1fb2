"""Scores that only `visits` has. They speak for the test users, so held-out users are weighted."""

from collections.abc import Iterator

import numpy as np

from features.arrays import Floats
from features.visit_data import VisitData
from podium.display.phrases import interval
from podium.experiments.configuration import STACK
from podium.reporting.calibration import calibration
from podium.reporting.content import Bars, Block, Headline, Lines, Omitted
from podium.reporting.findings import Findings
from podium.reporting.wording import axis_of, extremes, name_of
from solution.stacking import EXPECTED
from validation.course import cornell_points
from validation.metrics import F1, USER_F1

THRESHOLDS = np.linspace(0.02, 0.8, 40)
PROBABILITY_EDGES = np.array([0.01, 0.03, 0.06, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6])
POPULARITY_BANDS = 4
WEIGHTED = "Held-out users are weighted to resemble the test users."


def course_points(findings: Findings) -> Iterator[Block]:
    pooled, per_user = (findings.stack.estimate(m) for m in (F1, USER_F1))
    yield Headline(
        "Course points",
        f"{cornell_points(pooled.value):.1f} of 10",
        f"By pooled F1, {interval([*map(cornell_points, pooled.interval or ())], '.1f')}. "
        f"By per-user F1, {cornell_points(per_user.value):.1f}.",
    )


def by_popularity(findings: Findings, data: VisitData) -> Iterator[Block]:
    visitors = data.target.sum(axis=0).astype(int)
    edges = np.quantile(visitors, np.arange(1, POPULARITY_BANDS) / POPULARITY_BANDS)
    bands = np.searchsorted(edges, visitors)
    members = {
        f"{visitors[columns].min():,}-{visitors[columns].max():,}": columns
        for columns in (bands == band for band in np.unique(bands))
    }
    series = {
        name: [F1.score(findings.truth[:, c], made[:, c], findings.cases) for c in members.values()]
        for name, made in findings.rivals.items()
    }
    phrases = (f"businesses with {band} visitors" for band in members)
    quoted = dict(zip(phrases, series[STACK], strict=True))
    yield Bars(
        title=f"The stack's {name_of(F1)} is {extremes(quoted, '.3f')}",
        x_label=axis_of(F1),
        y_label="Visitors in training",
        labels=[f"{band} ({columns.sum()})" for band, columns in members.items()],
        series=series,
        style=".3f",
        caption=f"In brackets, erased businesses. {WEIGHTED}",
    )


def errors(findings: Findings) -> Iterator[Block]:
    series = {name: _pooled(findings, made) for name, made in findings.rivals.items()}
    precision, recall, f1 = series[STACK]
    yield Bars(
        title=f"Of the visits that the stack names, {precision:.0%} are true; it finds "
        f"{recall:.0%} of all true visits",
        x_label="Score over all cells (higher is better)",
        y_label="Measure",
        labels=["precision", "recall", "F1"],
        series=series,
        style=".3f",
        caption=f"{WEIGHTED} The verdict averages drawn test sets, so its F1 may differ.",
    )
    probabilities = findings.stack.validation.get(EXPECTED)
    if probabilities is None:
        reason = f"the {findings.pipeline.stacker_name} stacker gives no probabilities"
        yield Omitted("F1 against the threshold, and calibration", reason)
        return
    yield _thresholds(findings, probabilities, f1)
    weights = np.repeat(findings.cases.weights, probabilities.shape[1])
    cells = probabilities.ravel(), findings.truth.ravel(), weights
    caption = f"Cells in bands of predicted probability; most are in the lowest. {WEIGHTED}"
    yield calibration(*cells, PROBABILITY_EDGES, "probability of a visit", caption)


def _thresholds(findings: Findings, probabilities: Floats, achieved: float) -> Lines:
    scores = [_pooled(findings, (probabilities >= threshold) * 1.0) for threshold in THRESHOLDS]
    precision, recall, f1 = np.transpose(scores)
    peak = THRESHOLDS[f1.argmax()]
    return Lines(
        title=f"Pooled F1 peaks at {f1.max():.3f}, at a threshold of {peak:.2f}; the stack's "
        f"own sets score {achieved:.3f}",
        x_label="Least predicted probability at which a visit is named",
        y_label="Score over all cells",
        series={
            "F1": (THRESHOLDS, f1),
            "precision": (THRESHOLDS, np.where(recall > 0, precision, np.nan)),
            "recall": (THRESHOLDS, recall),
        },
        guides={"F1 of the stack's sets": (THRESHOLDS[[0, -1]].tolist(), [achieved] * 2)},
        caption="The stack uses no threshold: it names the sets with the best expected F1. This "
        f"curve chooses nothing, and its peak is flattered by hindsight. {WEIGHTED}",
    )


def _pooled(findings: Findings, named: Floats) -> list[float]:
    """Precision, recall and F1 over all cells."""
    truth, cases = findings.truth, findings.cases
    hits, offered, true = (cases.weights @ x.sum(axis=1) for x in (truth * named, named, truth))
    return [hits / (offered or 1), hits / (true or 1), F1.score(truth, named, cases)]
