"""How far off the predicted ratings are, and in which direction."""

from collections.abc import Iterator

import numpy as np

from features.arrays import Floats
from features.dataset import Dataset
from features.scale import Scale
from podium.reporting.calibration import calibration
from podium.reporting.content import Block, Grid
from podium.reporting.findings import Findings
from podium.reporting.shares import share_bars
from solution.stacking import EXPECTED
from validation.course import error_counts, signed_error_counts

BANDS = 10
ROWS = "Share of rows"
ROUND_STEPS = np.array([1, 2, 2.5, 5, 10])


def errors(findings: Findings, data: Dataset) -> Iterator[Block]:
    truth, predictions, unit = findings.truth, findings.decisions, data.sides.nouns.rating
    error, step = predictions - truth, _round_step(data.scale)
    counts = error_counts(truth, predictions, step)
    yield share_bars(
        f"{np.mean(np.abs(error) < step):.1%} of predictions are less than {step:g} off, and "
        f"{np.mean(np.abs(error) >= 2 * step):.1%} are {2 * step:g} or more off",
        ROWS,
        f"Absolute error in {unit}",
        counts,
        f"Rows in each band, from the top: {'; '.join(f'{n:,}' for n in counts.values())}.",
    )
    yield share_bars(
        f"{np.mean(error > 0):.0%} of predictions are too high and {np.mean(error < 0):.0%} too "
        f"low; the mean error is {error.mean():+z.3f}",
        ROWS,
        f"Predicted minus true {unit}",
        signed_error_counts(truth, predictions, step),
    )
    yield _against_truth(truth, predictions, data, step)
    expected = findings.stack.validation.get(EXPECTED, predictions)
    edges = np.quantile(expected, np.arange(1, BANDS) / BANDS)
    caption = f"Rows in {BANDS} equal bands, by the rating that the stack expects."
    yield calibration(expected, truth, findings.cases.weights, edges, "mean rating", caption)


def _round_step(scale: Scale) -> float:
    """A round number near a quarter of the range: one star of five, or 25 of a hundred."""
    steps = ROUND_STEPS * 10 ** np.floor(np.log10(scale.unit))
    return float(steps[np.abs(np.log(steps / scale.unit)).argmin()])


def _against_truth(truth: Floats, predictions: Floats, data: Dataset, step: float) -> Grid:
    unit, half, ends = data.sides.nouns.rating, step / 2, np.array(data.scale.levels)[[0, -1]]
    # Halves go up, so that each row of a half-star scale holds two of its levels.
    rows, nearest = np.floor(truth / step + 0.5), (predictions.clip(*ends) / half).round()
    first, last = (ends / half).round()
    levels, columns = np.unique(rows), np.arange(first, last + 1)
    low, high = (predictions[rows == level].mean() for level in levels[[0, -1]])
    is_rounded = not np.allclose(rows * step, truth)
    least, most = (f"{'about ' * is_rounded}{level * step:zg}" for level in levels[[0, -1]])
    return Grid(
        title=f"True ratings of {least} are predicted at {low:z.2f} on average, and those of "
        f"{most} at {high:z.2f}",
        x_label=f"Predicted {unit}, to the nearest {half:g}",
        y_label=f"True {unit}" + f", to the nearest {step:g}" * is_rounded,
        rows=[f"{level * step:zg}" for level in levels],
        columns=[f"{column * half:zg}" for column in columns],
        shares=np.array([(nearest[rows == level, None] == columns).mean(0) for level in levels]),
        caption="Each row adds up to 100%.",
    )
