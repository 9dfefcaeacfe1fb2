"""Users and items in category space, compared by cosine.

Pazzani and Billsus 2007, "Content-based recommendation systems".
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import polars as pl

from features.arrays import Floats
from features.builders.common import rating_matrices
from features.columns import ITEM, USER
from features.dataset import Dataset
from features.matrices import paired_dots, scale_rows, unit_rows
from solution.predictor import Context, Predict
from solution.settings import Range


@dataclass(frozen=True)
class ContentBased:
    """A user is the sum of the items that they rated, each times its centred rating.

    A cosine of one is worth `reach` units of the scale over the bias model. `shrinkage` is added to
    the length of the user's vector, since a short one says little.
    """

    reach: Annotated[float, Range(0.05, 3.0, log=True)] = 0.5
    shrinkage: Annotated[float, Range(0.1, 50.0, log=True)] = 20.0

    def fit(self, data: Dataset, context: Context) -> Predict:
        items, unit = unit_rows(data.sides.item_categories()), data.scale.unit
        users = rating_matrices(data, USER)[0] @ items / unit
        users = scale_rows(users, 1 / (np.sqrt(users.power(2).sum(axis=1)) + self.shrinkage))
        users, items = users.sorted_indices(), items.sorted_indices()

        def predict(pairs: pl.DataFrame) -> Floats:
            cosines = paired_dots(users, pairs[USER].to_numpy(), items, pairs[ITEM].to_numpy())
            return data.biases.predict(pairs) + self.reach * unit * cosines

        return predict
