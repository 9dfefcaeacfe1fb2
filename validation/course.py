"""The figures and the wording that the two courses ask for."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from features.arrays import Floats
from validation.metrics import F1, USER_F1

ALL_ONES_F1 = 0.12
FULL_MARKS_F1 = 0.6
BANDS = 4


def star_figures(truth: Floats, predictions: Floats) -> dict[str, Any]:
    """What the USC course asks to see beside the score."""
    return {
        "errors": error_counts(truth, predictions),
        "signed_errors": signed_error_counts(truth, predictions),
    }


def visit_figures(scores: Mapping[str, float]) -> dict[str, Any]:
    """What the Cornell course asks to see beside the score."""
    return {"points": {m.name: cornell_points(scores[m.name]) for m in (F1, USER_F1)}}


def cornell_points(f1: float) -> float:
    return max(10 * min((f1 - ALL_ONES_F1) / (FULL_MARKS_F1 - ALL_ONES_F1), 1), 0)


def error_counts(truth: Floats, predictions: Floats, step: float = 1) -> dict[str, int]:
    """Absolute errors in the USC course's five bands, each `step` wide."""
    bands = np.minimum(np.abs(predictions - truth) / step, BANDS).astype(int)
    counts = np.bincount(bands, minlength=BANDS + 1).tolist()
    return dict(zip(_band_names(0, step), counts, strict=True))


def signed_error_counts(truth: Floats, predictions: Floats, step: float = 1) -> dict[str, int]:
    """Prediction minus actual. The band below the course's lowest is shown only if it has rows."""
    bands = np.floor((predictions - truth) / step).clip(-BANDS - 1, BANDS).astype(int) + BANDS + 1
    below, *counts = np.bincount(bands, minlength=2 * BANDS + 2).tolist()
    usual = dict(zip(_band_names(-BANDS, step), counts, strict=True))
    return ({f"<{-BANDS * step:g}": below} if below else {}) | usual


def _band_names(first: int, step: float) -> list[str]:
    closed = (f">={n * step:g} and <{(n + 1) * step:g}" for n in range(first, BANDS))
    return [*closed, f">={BANDS * step:g}"]
