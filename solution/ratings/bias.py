"""The bias model: the mean, plus a shrunk offset for the user and for the item."""

from dataclasses import dataclass, field
from typing import Annotated

import polars as pl

from features.arrays import Floats
from features.biases import Biases
from features.dataset import Dataset
from solution.predictor import Context, Predict
from solution.ratings.damping import Damping, damped
from solution.settings import Range, Variant


@dataclass(frozen=True)
class Bias:
    """`business_shrinkage` is the items', under the name that settings files give it.

    Unless `shrunk`, each offset is a plain mean less the global one, as in the Columbia study.
    """

    user_shrinkage: Annotated[float, Range(0.5, 100.0, log=True)] = 8.0
    business_shrinkage: Annotated[float, Range(0.5, 100.0, log=True)] = 2.5
    damping: Damping = 0.0
    # Stored studies are named by the `repr`.
    shrunk: Annotated[bool, Variant((True, False))] = field(default=True, repr=False)

    def fit(self, data: Dataset, context: Context) -> Predict:
        known = damped(data, self.damping).known
        if not self.shrunk:
            return FittedBias(Biases.of_means(known, data.shape))
        return FittedBias(
            Biases.fit(known, data.shape, self.user_shrinkage, self.business_shrinkage)
        )


@dataclass(frozen=True)
class FittedBias:
    biases: Biases

    def __call__(self, pairs: pl.DataFrame) -> Floats:
        return self.biases.predict(pairs)
