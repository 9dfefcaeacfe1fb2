"""A weighted mean over the most similar items that the user rated, or users who rated it.

The similarities are those of Sarwar et al. 2001, "Item-based collaborative filtering
recommendation algorithms". Shrinking them, and averaging what the bias model leaves unexplained,
follow Koren 2010, "Factor in the neighbors", section 2.2.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import polars as pl

from features.arrays import Floats
from features.builders.common import attach
from features.columns import ITEM, OTHER_SIDE, PAIR, RATING, USER
from features.dataset import Dataset
from features.scale import Scale
from solution.predictor import Context, Predict
from solution.ratings.cells import Cells
from solution.ratings.damping import Damping, damped
from solution.settings import Choice, Range

SIMILARITIES = Choice(("pearson", "cosine", "adjusted-cosine"))
STRANGERS_PLACE = 0.625  # the share of the way up the scale: 3.5 on 1 to 5


@dataclass(frozen=True)
class Neighbours:
    """Neighbours are of the kind `among`. If not `centred`, they vote with their plain ratings.

    A similarity over n co-raters counts n / (n + overlap_shrinkage) of itself, and the fallback
    has a vote of weight `fallback_weight`.
    """

    among: str = ITEM
    centred: bool = True
    similarity: Annotated[str, SIMILARITIES] = "pearson"
    neighbours: Annotated[int, Range(1, 200, log=True)] = 40
    overlap_shrinkage: Annotated[float, Range(0.0, 200.0)] = 50.0
    fallback_weight: Annotated[float, Range(0.0, 10.0)] = 3.0
    damping: Damping = 0.0

    def fit(self, data: Dataset, context: Context) -> Predict:
        from solution.ratings.neighbours.kernels import weigh_neighbours

        data = damped(data, self.damping)
        own, other = self.among, OTHER_SIDE[self.among]
        sizes = dict(zip(PAIR, data.shape, strict=True))
        # One rating a pair, and sorted so that the cells keep this order, which `votes` shares.
        ratings = data.known.group_by(other, own).agg(pl.col(RATING).mean()).sort(other, own)
        values = ratings[RATING].to_numpy().astype(float)
        votes = values - data.biases.predict(ratings) if self.centred else values
        if self.similarity == "adjusted-cosine":
            values = values - _means(ratings, ratings, other).to_numpy()

        def cells(side: str, pairs: pl.DataFrame, values: Floats) -> Cells:
            owners, partners = pairs[side].to_numpy(), pairs[OTHER_SIDE[side]].to_numpy()
            return Cells.of(owners, partners, values, sizes[side])

        known = cells(own, ratings, values), cells(other, ratings, values), votes
        rules = self.similarity == "pearson", float(self.overlap_shrinkage), self.neighbours

        def predict(pairs: pl.DataFrame) -> Floats:
            queries = cells(own, pairs, np.arange(len(pairs), dtype=float))
            sums = np.empty((2, len(pairs)))
            sums[:, queries.values.astype(int)] = weigh_neighbours(queries, *known, *rules)
            total, weight = sums
            fallback = (
                data.biases.predict(pairs)
                if self.centred
                else _plain_mean(ratings, pairs, data.scale)
            )
            departure = total if self.centred else total - weight * fallback
            return fallback + departure / np.where(weight > 0, weight + self.fallback_weight, 1)

        return predict


# The USC write-up's: Pearson over co-raters, the top 14, and a plain weighted mean.
USC_NEIGHBOURS = Neighbours(
    centred=False, neighbours=14, overlap_shrinkage=0.0, fallback_weight=0.0
)


def _plain_mean(ratings: pl.DataFrame, pairs: pl.DataFrame, scale: Scale) -> Floats:
    """The user's mean, else the item's, else a constant."""
    by_user, by_item = (_means(ratings, pairs, side) for side in (USER, ITEM))
    constant = scale.low + STRANGERS_PLACE * (scale.high - scale.low)
    return by_user.fill_null(by_item).fill_null(constant).to_numpy()


def _means(ratings: pl.DataFrame, pairs: pl.DataFrame, side: str) -> pl.Series:
    """For each pair, the mean rating of its user or item: null for a stranger."""
    return attach(pairs.select(side), ratings.group_by(side).agg(pl.mean(RATING)), side)[RATING]
