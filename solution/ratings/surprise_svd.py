"""Surprise's SVD: Funk's matrix factorisation with biases, by stochastic gradient descent.

With `implicit` it is SVD++ (Koren 2008, "Factorization meets the neighborhood"), in which a user's
taste also depends on which items they rated.
"""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np
import polars as pl

from features.arrays import Floats
from features.biases import Biases
from features.columns import ITEM, RATING, USER
from features.dataset import Dataset
from features.matrices import scale_rows, sparse
from solution.predictor import Context, Predict
from solution.settings import Range


@dataclass(frozen=True)
class SurpriseSvd:
    factors: Annotated[int, Range(1, 200, log=True)] = 10
    epochs: Annotated[int, Range(5, 60)] = 20
    learning_rate: Annotated[float, Range(0.001, 0.03, log=True)] = 0.008
    regularisation: Annotated[float, Range(0.005, 0.5, log=True)] = 0.1
    implicit: bool = False

    def fit(self, data: Dataset, context: Context) -> Predict:
        import surprise

        by_user: dict[int, list[tuple[int, float]]] = {user: [] for user in range(data.shape[0])}
        unit = data.scale.unit
        for user, item, rating in data.known.select(USER, ITEM, pl.col(RATING) / unit).iter_rows():
            by_user[user].append((item, rating))
        # Codes serve as Surprise's inner ids, so its tables can be indexed in batches below.
        trainset = surprise.Trainset(by_user, {}, *data.shape, len(data.known), None, {}, {})
        algorithm = partial(surprise.SVDpp, cache_ratings=True) if self.implicit else surprise.SVD
        model = algorithm(
            n_factors=self.factors,
            n_epochs=self.epochs,
            lr_all=self.learning_rate,
            reg_all=self.regularisation,
            random_state=context.seed,
        ).fit(trainset)
        # Whoever has no rating still has the random factors that they started with.
        for side, factors in ((USER, model.pu), (ITEM, model.qi)):
            factors[np.bincount(data.known[side].to_numpy(), minlength=len(factors)) == 0] = 0
        tastes = model.pu
        if self.implicit:
            rated = sparse(data.known[USER], data.known[ITEM], data.shape)
            tastes = tastes + scale_rows(rated, rated.sum(axis=1).clip(1) ** -0.5) @ model.yj

        biases = Biases(float(trainset.global_mean * unit), model.bu * unit, model.bi * unit)
        return FittedSvd(biases, tastes * unit, model.qi)


@dataclass(frozen=True, eq=False)
class FittedSvd:
    biases: Biases
    user_factors: Floats
    item_factors: Floats

    def __call__(self, pairs: pl.DataFrame) -> Floats:
        users, items = pairs[USER].to_numpy(), pairs[ITEM].to_numpy()
        taste = np.einsum("ij,ij->i", self.user_factors[users], self.item_factors[items])
        return self.biases.predict(pairs) + taste
