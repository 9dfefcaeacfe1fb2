"""The bias model, whose residuals many features and predictors start from."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from features.arrays import Floats, sums
from features.columns import BUSINESS, STARS, USER
from features.sides import Sides


@dataclass(frozen=True)
class Biases:
    """stars = mean + b_user + b_business (Koren 2010, "Factor in the neighbors", section 2.1)."""

    mean: float
    user: Floats
    business: Floats

    @classmethod
    def fit(
        cls,
        known: pl.DataFrame,
        sides: Sides,
        user_shrinkage: float = 8.0,
        business_shrinkage: float = 2.5,
        sweeps: int = 5,
    ) -> Self:
        """Alternate between the two sides. A shrinkage counts imaginary average ratings."""
        users, businesses, stars = (known[name].to_numpy() for name in (USER, BUSINESS, STARS))
        mean = float(stars.mean())
        user_weight = np.bincount(users, minlength=len(sides.users)) + user_shrinkage
        business_weight = (
            np.bincount(businesses, minlength=len(sides.businesses)) + business_shrinkage
        )
        user, business = np.zeros(len(user_weight)), np.zeros(len(business_weight))
        for _ in range(sweeps):
            business = sums(businesses, stars - mean - user[users], len(business)) / business_weight
            user = sums(users, stars - mean - business[businesses], len(user)) / user_weight
        return cls(mean, user, business)

    def predict(self, pairs: pl.DataFrame) -> Floats:
        user, business = pairs[USER].to_numpy(), pairs[BUSINESS].to_numpy()
        return self.mean + self.user[user] + self.business[business]
