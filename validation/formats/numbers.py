"""The cells of a rating submission: plain decimals."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from features.folder.values import Bounds
from validation.formats.checks import PLAIN_DECIMAL, prediction_fault

SIGNIFICANT_DIGITS = 7


@dataclass(frozen=True)
class Numbers:
    bounds: Bounds = None

    def spell(self, predictions: np.ndarray) -> pl.Series:
        """Rounded to suit the scale, and never past the least or the greatest."""
        values = predictions.astype(float)
        if not np.isfinite(values).all():
            raise ValueError("predictions must be finite")
        if len(values):
            low, high = values.min(), values.max()
            size = min(max(-low, high), high - low or np.inf) or 1
            places = max(SIGNIFICANT_DIGITS - 1 - int(np.floor(np.log10(size))), 6)
            values = values.round(min(places, 15)).clip(low, high) + 0.0  # That turns -0 into 0.
        table = pl.DataFrame({"value": values})
        text = table.write_csv(include_header=False, float_scientific=False)
        return pl.Series(text.split(), dtype=pl.String)

    def parse(self, cells: pl.Series) -> tuple[np.ndarray, pl.Series]:
        values = cells.cast(pl.Float64, strict=False)
        is_within = values.is_finite() & values.is_between(*self.bounds or (-np.inf, np.inf))
        return values.drop_nulls().to_numpy(), cells.str.contains(PLAIN_DECIMAL) & is_within

    def fault(self, cell: str) -> str:
        return prediction_fault(cell, self.bounds)
