"""Whether what the stack believes comes true on average."""

import numpy as np

from features.arrays import Floats, sums
from podium.reporting.content import Lines


def calibration(
    beliefs: Floats, truth: Floats, weights: Floats, edges: Floats, quantity: str, caption: str
) -> Lines:
    """The mean truth against the mean belief, in the bands between `edges`."""
    bands = np.searchsorted(edges, beliefs)
    totals = np.array([sums(bands, weights * x, len(edges) + 1) for x in (1, beliefs, truth)])
    mass, believed, seen = totals[:, totals[0] > 1e-9]
    gap = np.abs(believed - seen).sum() / mass.sum()
    believed, seen = believed / mass, seen / mass
    ends = [float(believed.min()), float(believed.max())]
    return Lines(
        title=f"The predicted {quantity} is off by {gap:.3f} on average, and by "
        f"{np.abs(believed - seen).max():.3f} in its worst band",
        x_label=f"Predicted {quantity}",
        y_label=f"True {quantity}",
        series={"stack": (believed, seen)},
        guides={"perfect calibration": (ends, ends)},
        caption=f"Calibration. {caption}",
    )
