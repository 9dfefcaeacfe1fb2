"""Ids are text inside Podium. These turn the caller's into text, and back."""

from typing import Any

import polars as pl

from features.errors import InputError
from features.folder.native import to_series
from features.folder.values import ID
from features.read.cells import checked
from features.tables import Names


def ids_as_text(values: Any) -> pl.Series:
    """A scalar, a list, an array or any series of ids, as a file would spell them."""

    def blame(row: int, cause: str) -> InputError:
        return InputError(f"ids, position {row}: {cause}")

    return checked({"id": (to_series(values).alias("id"), ID)}, blame)["id"]


def ids_as_given(text_ids: pl.Series, names: Names, side: str) -> pl.Series:
    """Ids of the side "user" or "item", under the caller's name and as integers if theirs were."""
    is_integer = names.id_types.get(side) == id_type(text_ids) == "integer"
    return text_ids.cast(pl.Int64 if is_integer else pl.String).alias(names.columns[side])


def id_type(text_ids: pl.Series) -> str:
    """Whether integers would spell these ids the same: 7 does, and 007 does not."""
    respelt = text_ids.cast(pl.Int64, strict=False).cast(pl.String)
    return "integer" if respelt.eq_missing(text_ids).all() else "text"
