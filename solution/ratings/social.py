"""Friends as the neighbours (Massa and Avesani 2007, "Trust-aware recommender systems")."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import polars as pl

from features.arrays import Floats
from features.columns import BUSINESS, RESIDUAL, USER
from features.data import RatingData
from features.matrices import mean_rows, paired_dots, sparse
from solution.predictor import Context, Predict
from solution.settings import Range


@dataclass(frozen=True)
class Social:
    """The bias model, plus the friends' shrunk mean residual at the business.

    A user with n ratings also takes on borrowing / (n + borrowing) of their friends' mean bias.
    """

    shrinkage: Annotated[float, Range(0.5, 100.0, log=True)] = 9.0
    borrowing: Annotated[float, Range(0.1, 30.0, log=True)] = 0.5

    def fit(self, data: RatingData, context: Context) -> Predict:
        users, businesses = data.shape
        friends = sparse(data.sides.friends[USER], data.sides.friends["friend"], (users, users))
        cells = data.known[BUSINESS], data.known[USER], (businesses, users)
        raters, residuals = sparse(*cells), sparse(*cells, data.residuals[RESIDUAL])
        share = self.borrowing / (np.asarray(raters.sum(axis=0)) + self.borrowing)
        borrowed = share * (mean_rows(friends) @ data.biases.user)

        def predict(pairs: pl.DataFrame) -> Floats:
            voices = paired_dots(friends, raters, pairs) + self.shrinkage
            opinion = paired_dots(friends, residuals, pairs) / voices
            return data.biases.predict(pairs) + borrowed[pairs[USER].to_numpy()] + opinion

        return predict
