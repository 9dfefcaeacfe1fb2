"""What the two rating tasks share: codes, side tables, cases and presets."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from features.arrays import Floats, Integers
from features.columns import BUSINESS, BUSINESS_ID, ID_PAIR, PAIR, STARS, USER, USER_ID
from features.data import RatingData
from features.errors import InputError
from features.read.files import find
from features.read.sides import read_sides
from features.sides import CODE, Sides
from features.words import with_words
from podium.tasks.task import LEAST_ROWS, Preset, Questions
from validation import segments
from validation.cases import Cases, History

LEXICON_REVIEWS = 40_000

PRESETS = {
    "full": Preset(["bayes", "bias"], folds=5),
    "fast": Preset(
        ["bayes", "bias"],
        folds=1,
        settings={"bayes": {"rank": 4, "sweeps": 40}, "xgboost": {"learning_rate": 0.12}},
    ),
}


@dataclass(frozen=True)
class Ids:
    """The sorted ids of a competition. A code is a position in them."""

    users: pl.Series
    businesses: pl.Series

    @classmethod
    def among(cls, tables: Iterable[pl.DataFrame]) -> Self:
        pairs = pl.concat(table.select(ID_PAIR) for table in tables)
        return cls(*(pairs[name].unique().sort() for name in ID_PAIR))

    def encode(self, table: pl.DataFrame) -> pl.DataFrame:
        return table.select(
            pl.col(USER_ID).cast(pl.Enum(self.users)).to_physical().cast(CODE).alias(USER),
            pl.col(BUSINESS_ID)
            .cast(pl.Enum(self.businesses))
            .to_physical()
            .cast(CODE)
            .alias(BUSINESS),
            pl.exclude(ID_PAIR),
        )

    def decode(self, pairs: pl.DataFrame) -> pl.DataFrame:
        return pl.DataFrame(
            [self.users.gather(pairs[USER]), self.businesses.gather(pairs[BUSINESS])]
        )

    def sides(self, folder: Path) -> Sides:
        sides = read_sides(folder, self.users, self.businesses)
        return replace(sides, tips=with_words(sides.tips))


def texts_wanted(folder: Path) -> int:
    """Review text only teaches the lexicon that scores tips."""
    return LEXICON_REVIEWS if find(folder, "tip") else 0


def require_enough(path: Path, ratings: pl.DataFrame) -> None:
    if len(ratings) < LEAST_ROWS:
        cause = f"has {len(ratings)} ratings; fitting and estimating need at least {LEAST_ROWS}"
        raise InputError.at(path, None, cause)


def ask(data: RatingData, pairs: pl.DataFrame, ids: Ids) -> Questions:
    """`pairs`, which may repeat, as questions about `data.unlabelled`."""
    numbered = data.unlabelled.with_row_index()
    rows = pairs.join(numbered, on=numbered.columns[1:], maintain_order="left")["index"]
    return Questions(data, rows.to_numpy(), cases_of(data, pairs), ids.decode(pairs))


def known_cases(data: RatingData, rows: Integers) -> Cases:
    return cases_of(data, data.questions(rows), own=data.target[rows])


def cases_of(data: RatingData, pairs: pl.DataFrame, own: Floats | None = None) -> Cases:
    """Segments count all reviews, with stars or without. Only a dated task has coverage."""
    counts = (np.bincount(data.pairs[side].to_numpy())[pairs[side].to_numpy()] for side in PAIR)
    users = pairs[USER].to_numpy()
    history = (
        History.of(users, data.known[USER].to_numpy(), data.target, own) if data.dated else None
    )
    return Cases(
        users, np.ones(len(users)), segments.by_both(*counts), segments.PAIR_NAMES, history
    )


def training_digest(data: RatingData, ids: Ids) -> str:
    """Of the ratings as text, which no library version and no test file can change."""
    digest = hashlib.sha256()
    for block in data.known.select(*PAIR, STARS).iter_slices(500_000):
        rows = ids.decode(block).with_columns(block[STARS])
        digest.update(rows.write_csv(include_header=False, float_precision=3).encode())
    return digest.hexdigest()


def unknown_profiles(sides: Sides) -> list[str]:
    """A note for each profile file that leaves ids out."""
    tables = {"users": sides.users, "businesses": sides.businesses}
    found = {name: table["has_profile"].sum() for name, table in tables.items()}
    return [
        f"{len(table) - found[name]:,} of {len(table):,} {name} have no profile."
        for name, table in tables.items()
        if 0 < found[name] < len(table)
    ]
