"""Users and businesses in category space, compared by cosine.

Pazzani and Billsus 2007, "Content-based recommendation systems".
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import polars as pl

from features.arrays import Floats
from features.columns import BUSINESS, RESIDUAL, USER
from features.data import RatingData
from features.matrices import membership, paired_dots, scale_rows, sparse, unit_rows
from solution.predictor import Context, Predict
from solution.settings import Range


@dataclass(frozen=True)
class ContentBased:
    """A user is the sum of the businesses that they rated, each times its centred rating.

    A cosine of one is worth `reach` stars over the bias model. `shrinkage` is added to the length
    of the user's vector, since a short one says little.
    """

    reach: Annotated[float, Range(0.05, 3.0, log=True)] = 0.5
    shrinkage: Annotated[float, Range(0.1, 50.0, log=True)] = 20.0

    def fit(self, data: RatingData, context: Context) -> Predict:
        table = data.sides.categories
        businesses = unit_rows(membership(table[BUSINESS], table["category"], data.shape[1]))
        known = data.residuals
        users = sparse(known[USER], known[BUSINESS], data.shape, known[RESIDUAL]) @ businesses
        users = scale_rows(users, 1 / (np.sqrt(users.power(2).sum(axis=1)) + self.shrinkage))

        def predict(pairs: pl.DataFrame) -> Floats:
            return data.biases.predict(pairs) + self.reach * paired_dots(users, businesses, pairs)

        return predict
