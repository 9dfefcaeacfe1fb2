"""Blend weights."""

import numpy as np

from features.arrays import Columns, Floats

PICKS = 40


def blend_weights(scores: Columns, truth: Floats, row_weights: Floats) -> dict[str, float]:
    """Greedy selection with replacement under squared error (Caruana et al. 2004)."""
    errors = np.array(
        [((score - truth).T * np.sqrt(row_weights)).ravel() for score in scores.values()]
    )
    products = errors @ errors.T
    picks = np.zeros(len(scores))
    for _ in range(PICKS):
        picks[np.argmin(2 * products @ picks + np.diag(products))] += 1
    return dict(zip(scores, (picks / PICKS).tolist(), strict=True))


def blended(scores: Columns, weights: dict[str, float]) -> Floats:
    return np.asarray(sum(scores[name] * weight for name, weight in weights.items()))
