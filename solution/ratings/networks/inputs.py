"""What a network is told about a pair, as rows of one embedding table."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from features.arrays import Flags, Floats, Integers
from features.columns import BUSINESS, USER
from features.data import RatingData
from features.matrices import Sparse, mean_rows, membership

MOST_CATEGORIES = 6


@dataclass(frozen=True)
class Tokens:
    """Each user's and business's rows of the table, and the weights of a business's categories."""

    users: Integers
    businesses: Integers
    categories: Integers
    category_weights: Floats
    is_id: Flags

    @classmethod
    def of(cls, data: RatingData, with_categories: bool) -> Self:
        def fields(side: str, *names: str) -> list[Integers]:
            table = data.profiles(side)
            reviews = np.bincount(data.pairs[side].to_numpy(), minlength=len(table))
            table = table.select(side, *names, doublings=np.log2(reviews + 1).astype(int))
            return [column.rank("dense").fill_null(0).to_numpy() for column in table]

        users, businesses = fields(USER), fields(BUSINESS, "city", "state", "is_open")
        categories, weights = _padded_categories(data)
        # Each field takes its own stretch of the table.
        blocks = [*users, *businesses, categories]
        starts = np.cumsum([0, *(block.max() + 1 for block in blocks)], dtype=np.int32)
        *rows, categories = (
            block.astype(np.int32) + start for block, start in zip(blocks, starts[:-1], strict=True)
        )
        by_user, by_business = rows[: len(users)], rows[len(users) :]
        ids = np.concatenate([by_user[0], by_business[0]])
        return cls(
            np.column_stack(by_user),
            np.column_stack(by_business),
            categories,
            weights * with_categories,
            np.isin(np.arange(starts[-1]), ids),
        )

    def describe(self, pairs: pl.DataFrame) -> dict[str, Integers | Floats]:
        users, businesses = pairs[USER].to_numpy(), pairs[BUSINESS].to_numpy()
        return {
            "fields": np.hstack([self.users[users], self.businesses[businesses]]),
            "categories": self.categories[businesses],
            "category_weights": self.category_weights[businesses],
        }


def _padded_categories(data: RatingData) -> tuple[Integers, Floats]:
    """Businesses by MOST_CATEGORIES: category numbers, and weights that are zero for padding."""
    table = data.sides.categories.group_by(BUSINESS, maintain_order=True).head(MOST_CATEGORIES)
    tags: Sparse = mean_rows(membership(table[BUSINESS], table["category"], data.shape[1]))
    filled = np.arange(MOST_CATEGORIES) < np.diff(tags.indptr)[:, None]
    numbers, weights = np.zeros(filled.shape, np.int32), np.zeros(filled.shape, np.float32)
    numbers[filled], weights[filled] = tags.indices, tags.data
    return numbers, weights
