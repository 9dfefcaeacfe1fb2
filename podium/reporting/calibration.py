"""Whether what the stack expects comes true on average."""

import numpy as np

from features.arrays import Floats, sums
from podium.reporting.content import Lines


def calibration(
    expected: Floats, truth: Floats, weights: Floats, edges: Floats, quantity: str, caption: str
) -> Lines:
    """The mean truth against the mean expectation, in the bands between `edges`."""
    bands = np.searchsorted(edges, expected)
    totals = np.array([sums(bands, weights * x, len(edges) + 1) for x in (1, expected, truth)])
    mass, predicted, seen = totals[:, totals[0] > 1e-9]
    gap = np.abs(predicted - seen).sum() / mass.sum()
    predicted, seen = predicted / mass, seen / mass
    ends = [float(predicted.min()), float(predicted.max())]
    return Lines(
        title=f"The predicted {quantity} is off by {gap:.3f} on average, and by "
        f"{np.abs(predicted - seen).max():.3f} in its worst band",
        x_label=f"Predicted {quantity}",
        y_label=f"True {quantity}",
        series={"stack": (predicted, seen)},
        guides={"perfect calibration": (ends, ends)},
        caption=f"Calibration. {caption}",
    )
