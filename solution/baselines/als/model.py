"""rating = mean + b_user + b_item + p_user . q_item, by alternating least squares.

Koren, Bell and Volinsky 2009, "Matrix factorization techniques for recommender systems".
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import polars as pl

from features.arrays import Floats
from features.columns import PAIR
from features.dataset import Dataset
from solution.predictor import Context, Predict
from solution.ratings.cells import Cells
from solution.ratings.damping import Damping, damped
from solution.settings import Range


@dataclass(frozen=True)
class Als:
    rank: Annotated[int, Range(1, 64, log=True)] = 8
    factor_penalty: Annotated[float, Range(0.1, 200.0, log=True)] = 18.0
    user_shrinkage: Annotated[float, Range(0.5, 100.0, log=True)] = 8.0
    business_shrinkage: Annotated[float, Range(0.5, 100.0, log=True)] = 2.5
    damping: Damping = 0.0
    iterations: Annotated[int, Range(1, 200, searched=False, effort=True)] = 6

    def fit(self, data: Dataset, context: Context) -> Predict:
        from solution.baselines.als.kernels import solve_side

        unit = data.scale.unit
        ratings = damped(data, self.damping).target / unit
        mean = ratings.mean()
        users, items = (data.known[side].to_numpy() for side in PAIR)
        by_user = Cells.of(users, items, ratings - mean, data.shape[0])
        by_item = Cells.of(items, users, ratings - mean, data.shape[1])
        penalties = np.full(self.rank, self.factor_penalty, float)

        # A row holds a bias and then the factors.
        rng = np.random.default_rng(context.seed)
        p: Floats = rng.normal(0, 0.1, (data.shape[0], 1 + self.rank))
        p[:, 0] = data.biases.user / unit
        for _ in range(self.iterations):
            q = solve_side(by_item, p, np.r_[self.business_shrinkage, penalties])
            p = solve_side(by_user, q, np.r_[self.user_shrinkage, penalties])

        def predict(pairs: pl.DataFrame) -> Floats:
            user, item = (
                rows[pairs[side].to_numpy()] for rows, side in zip((p, q), PAIR, strict=True)
            )
            taste = np.einsum("ij,ij->i", user[:, 1:], item[:, 1:])
            return (mean + user[:, 0] + item[:, 0] + taste) * unit

        return predict
