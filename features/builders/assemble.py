"""Runs feature builders and lines their frames up with the pairs."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from features.arrays import Columns, Floats
from features.builders.common import attach
from features.columns import DAY, ITEM, TIME, USER
from features.dataset import Data
from features.errors import InputError

# From the data and the queries to numeric columns, keyed by any of user, item, day and time.
Builder: TypeAlias = Callable[[Any, Any], pl.DataFrame]


def build_features(
    builders: Mapping[str, Builder], data: Data, queries: Any, pairs: pl.DataFrame
) -> Columns:
    """For `pairs`, one array for each feature, named `group.column`. NaN marks a missing value."""
    columns: Columns = {}
    for group, builder in builders.items():
        frame = builder(data, queries)
        keys = keys_of(group, frame, pairs)
        for name, kind in frame.drop(keys).schema.items():
            if not (kind.is_numeric() or kind in (pl.Boolean, pl.Null)):
                cause = f"is {kind}, and neither a number nor text"
                raise InputError(f"feature {name!r} of group {group!r} {cause}")
        if frame.is_empty():
            continue
        for column in attach(pairs.select(keys), frame, *keys).drop(keys).cast(pl.Float32):
            if column.null_count() < len(column):
                values = column.to_numpy()
                columns[f"{group}.{column.name}"] = np.where(np.isinf(values), np.nan, values)
    return columns


def pair_features(builders: Mapping[str, Builder], data: Data, pairs: pl.DataFrame) -> Columns:
    """The features of rating pairs, which may repeat. The builders see each pair once."""
    return build_features(builders, data, pairs.unique(maintain_order=True), pairs)


def feature_matrix(columns: Columns, names: list[str], rows: int) -> Floats:
    """The named columns side by side. One that is absent is missing throughout."""
    matrix = np.empty((rows, len(names)), np.float32, order="F")
    for position, name in enumerate(names):
        matrix[:, position] = columns.get(name, np.nan)
    return matrix


def keys_of(group: str, frame: object, pairs: pl.DataFrame) -> list[str]:
    if not isinstance(frame, pl.DataFrame):
        raise InputError(f"feature group {group!r} must return a Polars DataFrame")
    keys = [key for key in (USER, ITEM, DAY) if key in frame and key in pairs]
    # A number of that name is a feature.
    if TIME in frame and TIME in pairs and frame.schema[TIME] == pairs.schema[TIME]:
        keys.append(TIME)
    if not keys or frame.select(keys).n_unique() < len(frame):
        raise InputError(
            f"feature group {group!r} must return a `user` or `item` column, or both, "
            "with one row for each"
        )
    for key in {USER, ITEM} & set(keys):
        if not frame.schema[key].is_integer():
            raise InputError(f"feature group {group!r} must give `{key}` as integer codes, not ids")
    return keys
