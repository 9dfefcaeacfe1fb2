"""Reads a finished submission from any tool, in any spelling, in the order of the test rows."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import TypeAlias

import numpy as np
import polars as pl

from features.arrays import Flags, Floats, Integers
from features.columns import ITEM, ITEM_ID, USER, USER_ID
from features.errors import InputError
from features.folder.id_lists import holds_lists, split_lists
from features.folder.predictions import RowKeys
from features.folder.roles import NOUNS, is_index, words
from features.folder.settings import Section
from features.folder.source import Source
from features.folder.values import Bounds, id_text, numbers
from features.ids import Ids
from features.matrices import padded
from features.read.lines import quoted
from features.read.matrix import read_matrix

Reader: TypeAlias = Callable[[Path], np.ndarray]
_LISTS = {"list", "prediction", "predictions", "recommendations", *(f"{n}s" for n in NOUNS[ITEM])}


def submitted_ratings(rows: pl.DataFrame, keys: RowKeys, bounds: Bounds, path: Path) -> Floats:
    ratings = keys.predictions(path, rows)
    _require_all(path, ratings.is_not_null().to_numpy())
    return ratings.to_numpy().clip(*bounds or (-np.inf, np.inf))


def submitted_visits(shape: tuple[int, int], path: Path) -> Flags:
    if (named := read_matrix(path)).shape != shape:
        cause = "is {} by {}, but must be {} by {}".format(*named.shape, *shape)
        raise InputError.at(path, None, cause)
    return named


def submitted_lists(
    users: pl.DataFrame, items: Ids, k: int, like: Mapping[str, str], path: Path
) -> Integers:
    """For each row of `users`, the codes of its first `k` different items, and then -1."""
    pairs = read_lists(path, like)
    _require_all(path, users[USER_ID].is_in(pairs[USER_ID].implode()).to_numpy())
    pairs = pairs.drop_nulls().unique([USER_ID, ITEM_ID], keep="first", maintain_order=True)
    place = pl.int_range(pl.len()).over(USER_ID)
    pairs = pairs.with_columns(items.find(pairs[ITEM_ID]), place=place).filter(pl.col("place") < k)
    if len(unknown := pairs.filter(pl.col(ITEM).is_null())):
        cause = f"lists {quoted(unknown[ITEM_ID][0])}, which is no item of this competition"
        raise InputError.at(path, None, cause)
    cells = users.with_row_index().join(pairs, USER_ID, maintain_order="left_right")
    return padded(cells["index"], cells[ITEM], (len(users), k))


def read_lists(path: Path, like: Mapping[str, str]) -> pl.DataFrame:
    """`user_id` and `item_id` in rank order, from a list in each row, or from a pair in each."""
    source = Source.open(path, Section(), None, list(like.values()))
    paired = source.with_roles([USER, ITEM], like, {})
    if paired.roles.has_pair and not holds_lists(paired.cells([paired.roles.columns[ITEM]])[:, -1]):
        if ranks := paired.columns.named("rank"):
            return paired.read().sort(numbers(paired.cells(ranks)[:, -1]), maintain_order=True)
        return paired.read()
    user = paired.roles.columns.get(USER)
    last = lists_column(source, [user] if user else [])
    others = [name for name in source.file.columns if name != last and not is_index(name)]
    if (user := user or (others[0] if len(others) == 1 else None)) is None:
        raise InputError.at(path, None, "needs a header, a user column, and a column of lists")
    rows = source.with_id(USER, user).read()
    rows = rows.with_columns(split_lists(source.cells([last])[last]).alias(ITEM_ID))
    rows = rows.unique(USER_ID, keep="first", maintain_order=True).explode(ITEM_ID)
    return rows.with_columns(id_text(rows[ITEM_ID]))


def lists_column(source: Source, users: Collection[str]) -> str:
    """The last that is named for lists, or else the last."""
    names = [name for name in source.file.columns if name not in users and not is_index(name)]
    if not names:
        raise InputError.at(source.path, None, "has no column of lists")
    return ([name for name in names if _LISTS.intersection(words(name))] or names)[-1]


def _require_all(path: Path, is_given: Flags) -> None:
    if not is_given.all():
        cause = (
            f"has no prediction for {np.count_nonzero(~is_given):,} of the {len(is_given):,} test "
            f"rows, first for row {is_given.argmin() + 1:,}"
        )
        raise InputError.at(path, None, cause)
