"""What a network is told about a pair, as rows of one embedding table."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from features.arrays import Flags, Floats, Integers
from features.columns import ITEM, USER
from features.dataset import Dataset
from features.sides import CATEGORY, NUMBER

MOST_CATEGORIES = 6
MOST_LABELS = 200


@dataclass(frozen=True)
class Tokens:
    """Each user's and item's rows of the table, and the weights of an item's categories."""

    users: Integers
    items: Integers
    categories: Integers
    category_weights: Floats
    is_id: Flags

    @classmethod
    def of(cls, data: Dataset, with_categories: bool) -> Self:
        def fields(side: str) -> list[Integers]:
            table, doublings = data.profiles(side), np.frexp(data.counts(side, data.pairs) + 1)[1]
            described = (data.sides.column(f) for f in data.sides.select(side, CATEGORY, NUMBER))
            few = [c for c in described if c.dtype == pl.Boolean or _is_few_labels(c)]
            columns = [table[side], *few, pl.Series(doublings)]
            return [column.rank("dense").fill_null(0).to_numpy() for column in columns]

        users, items = fields(USER), fields(ITEM)
        categories, weights = _padded_categories(data)
        # Each field takes its own stretch of the table.
        blocks = [*users, *items, categories]
        starts = np.cumsum([0, *(block.max() + 1 for block in blocks)], dtype=np.int32)
        *rows, categories = (
            block.astype(np.int32) + start for block, start in zip(blocks, starts[:-1], strict=True)
        )
        by_user, by_item = rows[: len(users)], rows[len(users) :]
        ids = np.concatenate([by_user[0], by_item[0]])
        return cls(
            np.column_stack(by_user),
            np.column_stack(by_item),
            categories,
            weights * with_categories,
            np.isin(np.arange(starts[-1]), ids),
        )

    def describe(self, pairs: pl.DataFrame) -> dict[str, Integers | Floats]:
        users, items = pairs[USER].to_numpy(), pairs[ITEM].to_numpy()
        return {
            "fields": np.hstack([self.users[users], self.items[items]]),
            "categories": self.categories[items],
            "category_weights": self.category_weights[items],
        }


def _is_few_labels(column: pl.Series) -> bool:
    return column.dtype == pl.String and column.n_unique() <= MOST_LABELS


def _padded_categories(data: Dataset) -> tuple[Integers, Floats]:
    """Items by MOST_CATEGORIES: category numbers, and weights that are zero for padding."""
    tags = data.sides.item_categories()
    filled = np.arange(MOST_CATEGORIES) < np.diff(tags.indptr)[:, None]
    numbers = np.zeros(filled.shape, np.int32)
    numbers[filled] = tags.indices[(tags.indptr[:-1, None] + np.arange(MOST_CATEGORIES))[filled]]
    return numbers, (filled / filled.sum(axis=1, keepdims=True).clip(min=1)).astype(np.float32)
