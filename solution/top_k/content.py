"""The retriever that goes by what items are like, and so can list one that nobody has had."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import scipy.sparse as sp

from features.catalogue import Catalogue
from features.columns import ITEM
from features.errors import InputError
from features.log import Log
from features.matrices import Sparse, mean_rows, scale_columns, unit_rows
from features.sides import Nouns
from solution.lists.content import Content
from solution.predictor import Context
from solution.settings import Range
from solution.top_k.counts import Focus, Recency
from solution.top_k.scores import SparseProduct


@dataclass(frozen=True)
class ContentBased:
    """The item's mean cosine with the user's items, in the space of their traits.

    `rarity` is the exponent of a trait's inverse document frequency, and `popularity` that of the
    item's count.
    """

    rarity: Annotated[float, Range(0.0, 4.0)] = 0.0
    popularity: Annotated[float, Range(0.0, 2.0)] = 0.0
    recency: Recency = 8.0
    focus: Focus = 0.0

    def fit(self, data: Log, context: Context) -> SparseProduct:
        if not has_traits(data):
            raise no_traits(data.sides.nouns)
        points = Content.of(Catalogue.of(data), context.seed).points
        carriers = np.bincount(points.indices, minlength=points.shape[1])
        points = scale_columns(points, np.log1p(points.shape[0] / carriers) ** self.rarity)
        points = sp.vstack([unit_rows(points), Sparse((1, points.shape[1]))], format="csr")
        fame = (1 + data.recent_counts(ITEM, self.recency)) ** self.popularity
        histories = mean_rows(data.weighted(focus=self.focus).astype(np.float64))
        return SparseProduct(histories @ points, scale_columns(Sparse(points.T), fame))


def has_traits(data: Log) -> bool:
    return not data.sides.traits().is_empty()


def no_traits(nouns: Nouns) -> InputError:
    return InputError(
        f"the content method needs {nouns.item} profiles with categories, and has none"
    )
