"""How far off the predicted stars are, and in which direction."""

from collections.abc import Iterator

import numpy as np

from features.arrays import Floats
from podium.plan import STACK
from podium.reporting.calibration import calibration
from podium.reporting.content import Block, Grid
from podium.reporting.findings import Findings
from podium.reporting.shares import share_bars
from solution.evidence import BELIEF
from validation.course import error_counts, signed_error_counts

BANDS = 10
ROWS = "Share of rows"


def errors(findings: Findings) -> Iterator[Block]:
    truth, predictions = findings.truth, findings.decisions
    error = predictions - truth
    counts = error_counts(truth, predictions)
    yield share_bars(
        f"{np.mean(np.abs(error) < 1):.1%} of predictions are less than a star off, and "
        f"{np.mean(np.abs(error) >= 2):.1%} are two or more off",
        ROWS,
        "Absolute error, stars",
        counts,
        f"Rows in each band, from the top: {'; '.join(f'{n:,}' for n in counts.values())}.",
    )
    yield share_bars(
        f"{np.mean(error > 0):.0%} of predictions are too high and {np.mean(error < 0):.0%} too "
        f"low; the mean error is {error.mean():+z.3f} stars",
        ROWS,
        "Predicted minus true stars",
        signed_error_counts(truth, predictions),
    )
    yield _against_truth(truth, predictions)
    beliefs = findings.results[STACK].columns["graded"].get(BELIEF, predictions)
    edges = np.quantile(beliefs, np.arange(1, BANDS) / BANDS)
    caption = f"Rows in {BANDS} equal bands, by the rating that the stack expects."
    yield calibration(beliefs, truth, findings.cases.weights, edges, "mean rating", caption)


def _against_truth(truth: Floats, predictions: Floats) -> Grid:
    stars = truth.round()
    levels, columns = np.unique(stars), np.arange(1, 5.5, 0.5)
    nearest = (predictions * 2).round() / 2
    low, high = (predictions[stars == level].mean() for level in levels[[0, -1]])
    return Grid(
        title=f"True {levels[0]:g}-star ratings are predicted at {low:.2f} on average, and "
        f"{levels[-1]:g}-star ones at {high:.2f}",
        x_label="Predicted stars, to the nearest half",
        y_label="True stars",
        rows=[f"{level:g}" for level in levels],
        columns=[f"{column:g}" for column in columns],
        shares=np.array([(nearest[stars == level, None] == columns).mean(0) for level in levels]),
        caption="Each row adds up to 100%.",
    )
