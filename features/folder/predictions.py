"""Read any tool's predictions, and find the row that each is for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from features.columns import ID_PAIR, RATING
from features.errors import InputError
from features.folder.matching import positions, read_ids
from features.folder.roles import Roles, is_index
from features.folder.settings import Section
from features.folder.source import Source
from features.read.header import column_key

SWAPPED = "the two id columns are swapped"

_PREDICTED = ("prediction", "predictions", "predicted", "pred")
# Kaggle's solution files end in whether a row counts for the public leaderboard.
_NO_VALUE = ("usage", "id", "rowid")


@dataclass(frozen=True, eq=False)
class RowKeys:
    """How a file may name its rows: by their pair, by columns of `ids`, or by order alone.

    `like` and `split` say how the competition spells a pair, and `section` describes its sample.
    """

    ids: pl.DataFrame | None = None
    like: Mapping[str, str] = field(default_factory=dict)
    split: Mapping[str, str] = field(default_factory=dict)
    section: Section = field(default_factory=Section)
    is_ordered: bool = field(default=True, kw_only=True)

    def predictions(self, path: Path, rows: pl.DataFrame) -> pl.Series:
        """The file's prediction for each of these rows, or null."""
        source = open_scored(path, self.section, self.like, self.split)
        given = source.read()
        if source.roles.has_pair and set(ID_PAIR) <= set(rows.columns):
            return given[RATING].gather(_by_pair(path, rows, given))
        others = [name for name in source.columns.names if name != source.roles.columns["rating"]]
        others = [name for name in others if not is_index(name)] or others
        known = {} if self.ids is None else {column_key(ids.name): ids for ids in self.ids}
        shared = [name for name in others if column_key(name) in known]
        if shared:
            wanted = pl.DataFrame([known[column_key(name)] for name in shared])
            # Part of a key, such as the user alone, would match the wrong rows.
            if len(shared) == len(known) or not wanted.is_duplicated().any():
                return given[RATING].gather(positions(wanted, read_ids([source], shared)))
        if not others and self.is_ordered and len(given) <= len(rows):
            return given[RATING].extend_constant(None, len(rows) - len(given))
        found = ", ".join(source.columns.names)
        cause = f"needs a header with the answers' id columns and a prediction, but has {found}"
        raise InputError.at(path, None, cause)


def _by_pair(path: Path, rows: pl.DataFrame, given: pl.DataFrame) -> pl.Series:
    found = positions(wanted := rows.select(ID_PAIR), given.select(ID_PAIR))
    if found.has_nulls() and positions(wanted, given.select(ID_PAIR[::-1])).count() > found.count():
        raise InputError.at(path, None, SWAPPED)
    return found


def open_scored(
    path: Path,
    section: Section,
    like: Mapping[str, str],
    split: Mapping[str, str],
    is_truth: bool = False,
) -> Source:
    """A file of predictions or of answers. They have a usual name, or else the last column."""
    source = Source.open(path, section, None, [*like.values(), *split, *_PREDICTED])
    pair = source.with_roles(["user", "item"], like, split).roles
    rest = [
        name
        for name in source.columns.names
        if name not in pair.used and column_key(name) not in _NO_VALUE
    ]
    if not rest:
        raise InputError.at(
            path, None, f"has no column of {'ratings' if is_truth else 'predictions'}"
        )
    predicted = [name for name in rest if column_key(name) in _PREDICTED and not is_truth]
    usual = replace(source.columns, names=rest)
    value = (
        predicted[0] if predicted else usual.find("rating", None, like.get("rating")) or rest[-1]
    )
    if not pair.has_pair and re.fullmatch(r"[-\d.]+", value):
        raise InputError.at(path, 1, "needs a header that names its id columns and its values")
    columns = pair.columns if pair.has_pair else {}
    return replace(source, roles=Roles({**columns, "rating": value}, pair.split))
