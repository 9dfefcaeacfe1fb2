"""Friends as the neighbours (Massa and Avesani 2007, "Trust-aware recommender systems")."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import polars as pl

from features.arrays import Floats
from features.builders.common import rating_matrices
from features.columns import ITEM, USER
from features.dataset import Dataset
from features.matrices import mean_rows, paired_dots
from solution.predictor import Context, Predict
from solution.settings import Range


@dataclass(frozen=True)
class Social:
    """The bias model, plus the friends' shrunk mean residual at the item.

    A user with n ratings also takes on borrowing / (n + borrowing) of their friends' mean bias.
    """

    shrinkage: Annotated[float, Range(0.5, 100.0, log=True)] = 9.0
    borrowing: Annotated[float, Range(0.1, 30.0, log=True)] = 0.5

    def fit(self, data: Dataset, context: Context) -> Predict:
        friends, (residuals, raters) = data.sides.friendships(), rating_matrices(data, ITEM)
        share = self.borrowing / (np.asarray(raters.sum(axis=0)) + self.borrowing)
        borrowed = share * (mean_rows(friends) @ data.biases.user)

        def predict(pairs: pl.DataFrame) -> Floats:
            users, items = pairs[USER].to_numpy(), pairs[ITEM].to_numpy()
            voices = paired_dots(friends, users, raters, items) + self.shrinkage
            opinion = paired_dots(friends, users, residuals, items) / voices
            return data.biases.predict(pairs) + borrowed[users] + opinion

        return predict
