"""Damping of outlying ratings and raters, which any predictor may apply before it fits."""

from dataclasses import replace
from typing import Annotated, TypeAlias

import polars as pl

from features.columns import RATING, RESIDUAL, USER
from features.dataset import Dataset
from solution.settings import Range

Damping: TypeAlias = Annotated[float, Range(0.0, 1.0)]

# In units of the typical residual.
RATING_LIMIT = 2.0
RATER_LIMIT = 1.25
# A rater is presumed typical, as if by this many ratings, so that one surprise condemns nobody.
TYPICAL_RATINGS = 5


def damped(data: Dataset, strength: float) -> Dataset:
    """Move outlying ratings `strength` of the way to their limit around the bias model.

    An erratic rater's residuals are scaled down to the limit of spread. Then every residual is
    winsorised (Huber 1964, "Robust estimation of a location parameter").
    """
    if not strength:
        return data
    residual = pl.col(RESIDUAL)
    variance = data.residuals.select(residual.pow(2).mean()).item()
    squares = residual.pow(2).sum() + TYPICAL_RATINGS * variance
    spread = (squares / (pl.len() + TYPICAL_RATINGS)).sqrt().over(USER)
    rater_limit, rating_limit = RATER_LIMIT * variance**0.5, RATING_LIMIT * variance**0.5
    calmed = pl.when(spread > rater_limit).then(residual * rater_limit / spread).otherwise(residual)
    excess = residual - calmed.clip(-rating_limit, rating_limit)
    ratings = (pl.col(RATING) - strength * excess).clip(data.scale.low, data.scale.high)
    return replace(data, known=data.residuals.with_columns(ratings).drop(RESIDUAL))
