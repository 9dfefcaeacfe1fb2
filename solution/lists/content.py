"""Items as points, in a space where the traits that bear on ratings count most."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix

from features.arrays import Floats, Integers
from features.catalogue import Catalogue
from features.columns import ITEM, RATING
from features.matrices import Sparse, membership, unit_rows
from features.sides import LABEL
from solution.lists.ranking import best, leading

TREES = 30
LEAST_RATED = 10
# So much of the weight is spread evenly, or two items could share every trait and score zero.
EVEN_SHARE = 0.2


@dataclass(frozen=True)
class Content:
    """`points` has a row of length one for each item. The traits' `weights` sum to one."""

    traits: list[str]
    weights: Floats
    points: Sparse

    @classmethod
    @lru_cache(maxsize=1)
    def of(cls, catalogue: Catalogue, seed: int) -> Self:
        table, ratings = catalogue.traits, catalogue.items[RATING].to_numpy()
        flags = membership(table[ITEM], table[LABEL], len(ratings), least=1)
        rated = np.isfinite(ratings)
        gains = importances(flags[rated], ratings[rated], seed)
        weights = EVEN_SHARE / len(gains) + (1 - EVEN_SHARE) * gains / (gains.sum() or 1)
        weights /= weights.sum()
        # With roots on both sides, a shared trait adds its weight to the dot product.
        points = unit_rows(Sparse(flags.multiply(np.sqrt(weights))))
        return cls(table[LABEL].unique().sort().to_list(), weights, points)

    def shared(self, item: int, other: int) -> str:
        both = self.points[item].toarray() * self.points[other].toarray()
        return f"shares {'; '.join(self.named(both))}"

    def describe(self, members: Integers) -> str:
        """A cluster's name: the traits that set its centre furthest from that of the others."""
        others = np.setdiff1d(np.arange(self.points.shape[0]), members)
        beyond = self.centre(members) - self.centre(others)
        return " / ".join(self.named(beyond))

    def weights_of(self, item: int) -> dict[str, float]:
        own = best(self.weights, self.points[[item]].indices, len(self.traits))
        return {self.traits[trait]: self.weights[trait].item() for trait in own}

    def centre(self, items: Integers) -> Floats:
        return self.points[items].sum(axis=0) / max(len(items), 1)

    def named(self, strengths: Floats) -> list[str]:
        """The few traits that are strongest in a vector of this space."""
        return [self.traits[trait] for trait in leading(strengths)]


def importances(flags: Sparse, ratings: Floats, seed: int) -> Floats:
    """The squared error in the ratings that each column removes in a forest (Breiman 2001)."""
    import lightgbm

    if len(ratings) < LEAST_RATED:
        return np.zeros(flags.shape[1])
    parameters = {
        "boosting": "rf",
        "objective": "regression",
        "bagging_fraction": 0.63,
        "bagging_freq": 1,
        "feature_fraction_bynode": 1 / 3,
        "num_leaves": 128,
        "min_data_in_leaf": 5,
        "feature_pre_filter": False,
        "force_row_wise": True,
        "num_threads": 1,
        "verbosity": -1,
        "seed": seed,
    }
    forest = lightgbm.train(parameters, lightgbm.Dataset(csr_matrix(flags), ratings), TREES)
    return forest.feature_importance("gain")
