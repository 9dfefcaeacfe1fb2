"""The bias model, whose residuals many features and predictors start from."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from features.arrays import Floats, sums
from features.columns import ITEM, RATING, USER


@dataclass(frozen=True)
class Biases:
    """rating = mean + b_user + b_item (Koren 2010, "Factor in the neighbors", section 2.1)."""

    mean: float
    user: Floats
    item: Floats

    @classmethod
    def fit(
        cls,
        known: pl.DataFrame,
        shape: tuple[int, int],
        user_shrinkage: float = 8.0,
        item_shrinkage: float = 2.5,
        sweeps: int = 5,
    ) -> Self:
        """Alternate between the two sides. A shrinkage counts imaginary average ratings."""
        users, items, ratings = (known[name].to_numpy() for name in (USER, ITEM, RATING))
        mean = float(ratings.mean())
        user_weight = np.bincount(users, minlength=shape[0]) + user_shrinkage
        item_weight = np.bincount(items, minlength=shape[1]) + item_shrinkage
        user, item = np.zeros(len(user_weight)), np.zeros(len(item_weight))
        for _ in range(sweeps):
            item = sums(items, ratings - mean - user[users], len(item)) / item_weight
            user = sums(users, ratings - mean - item[items], len(user)) / user_weight
        return cls(mean, user, item)

    @classmethod
    def of_means(cls, known: pl.DataFrame, shape: tuple[int, int]) -> Self:
        """Each side's mean rating less the global one, however few its ratings."""
        ratings, offsets = known[RATING].to_numpy(), []
        for codes, size in zip(known.select(USER, ITEM).to_numpy().T, shape, strict=True):
            counts = np.bincount(codes, minlength=size).clip(min=1)
            offsets.append(sums(codes, ratings - ratings.mean(), size) / counts)
        return cls(float(ratings.mean()), *offsets)

    def of(self, side: str) -> Floats:
        return self.user if side == USER else self.item

    def predict(self, pairs: pl.DataFrame) -> Floats:
        user, item = pairs[USER].to_numpy(), pairs[ITEM].to_numpy()
        return self.mean + self.user[user] + self.item[item]
