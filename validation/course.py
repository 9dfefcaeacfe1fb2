"""The figures and the wording that the two courses ask for."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from features.arrays import Floats
from validation.metrics import F1, USER_F1

ALL_ONES_F1 = 0.12
FULL_MARKS_F1 = 0.6
ERROR_BANDS = (">=0 and <1", ">=1 and <2", ">=2 and <3", ">=3 and <4", ">=4")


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


def error_counts(truth: Floats, predictions: Floats) -> dict[str, int]:
    """Absolute errors in the USC course's five bands."""
    bands = np.minimum(np.abs(predictions - truth), 4).astype(int)
    return dict(zip(ERROR_BANDS, np.bincount(bands, minlength=5).tolist(), strict=True))


def signed_error_counts(truth: Floats, predictions: Floats) -> dict[str, int]:
    """Prediction minus actual, in bands of one star. Only an unclipped file has any below -4."""
    bands = np.floor(predictions - truth).clip(-5, 4).astype(int) + 5
    names = ["<-4", *(f">={low} and <{low + 1}" for low in range(-4, 4)), ">=4"]
    counts = dict(zip(names, np.bincount(bands, minlength=10).tolist(), strict=True))
    return {name: count for name, count in counts.items() if count or name != "<-4"}


def usc_block(method: str, errors: dict[str, int], rmse: float, seconds: float) -> str:
    """The comment that the USC course wants at the top of an entry."""
    sections = {
        "Method Description": method,
        "Error Distribution": "\n".join(f"{band}: {count}" for band, count in errors.items()),
        "RMSE": f"{rmse:.6f}",
        "Execution Time": f"{seconds:.0f}s",
    }
    text = "\n\n".join(f"{title}:\n{body}" for title, body in sections.items())
    return "".join(f"# {line}".rstrip() + "\n" for line in text.splitlines())
