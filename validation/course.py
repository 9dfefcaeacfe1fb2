"""The figures and the wording that the two courses ask for."""

import numpy as np

from features.arrays import Floats

ALL_ONES_F1 = 0.12
FULL_MARKS_F1 = 0.6
ERROR_BANDS = (">=0 and <1", ">=1 and <2", ">=2 and <3", ">=3 and <4", ">=4")


def cornell_points(f1: float) -> float:
    return max(10 * min((f1 - ALL_ONES_F1) / (FULL_MARKS_F1 - ALL_ONES_F1), 1), 0)


def error_counts(truth: Floats, predictions: Floats) -> dict[str, int]:
    """Absolute errors in the USC course's five bands."""
    bands = np.minimum(np.abs(predictions - truth), 4).astype(int)
    return dict(zip(ERROR_BANDS, np.bincount(bands, minlength=5).tolist(), strict=True))


def signed_error_counts(truth: Floats, predictions: Floats) -> dict[str, int]:
    """Prediction minus actual, in bands of one star."""
    bands = np.floor(predictions - truth).astype(int) + 4
    names = [*(f">={low} and <{low + 1}" for low in range(-4, 4)), ">=4"]
    return dict(zip(names, np.bincount(bands, minlength=9).tolist(), strict=True))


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
