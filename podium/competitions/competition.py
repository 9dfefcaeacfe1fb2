"""A competition as plain data, and its folder once it is read and split."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from features.arrays import Floats, Integers
from features.builders.assemble import Builder
from features.catalogue import Catalogue
from features.columns import ITEM_ID, USER_ID
from features.dataset import Data, Dataset
from features.errors import InputError, choose
from features.read.finding import find, parts_of
from features.tables import Names
from podium.options import Options
from solution.kind import Kind
from validation.answers import Answers
from validation.formats import Format
from validation.intervals import Resampler
from validation.metrics import Metric
from validation.splitters.splitter import Splitter
from validation.submissions import Reader

LEAST_ROWS = 5
OUTPUT = "submission.csv"  # of any competition that is no course's


@dataclass(frozen=True)
class Queries:
    """Unlabelled `rows` of a dataset, which may repeat, and the `ids` that the user knows."""

    rows: Integers
    ids: pl.DataFrame
    weights: Floats | None = None


@dataclass(frozen=True)
class Split:
    """`train` predicts the `validation` rows, whose `truth` gives the estimate and chooses nothing.

    `final` predicts the `test` rows, and is `train` unless the validation rows go on to train.
    `known_ids` name the known rows of `train`. Tuned settings are filed under `training_digest`.
    There is no `format` without a test. `inputs` say what was read, and what was passed over.
    """

    train: Data
    validation: Queries
    truth: Floats
    final: Data
    test: Queries
    splitter: Splitter
    resampler: Resampler
    basis: str
    known_ids: pl.DataFrame
    training_digest: str
    names: Names
    format: Format | None = None
    inputs: Sequence[str] = ()
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Competition:
    """`outputs` has the file to hand in for each metric, the default first.

    The functions each read no more of a folder than they need. `files` lists all that a run may
    read, and `figures` gives what the course asks to see beside the score.
    """

    name: str
    kind: Kind
    builders: Mapping[str, Builder]
    outputs: Mapping[Metric, str]
    files: Callable[[Path, Options], list[Path]]
    split: Callable[[Path, Options], Split]
    format: Callable[[Path, Options], Format]
    submissions: Callable[[Path, Options], Reader]
    answers: Callable[[Path], Answers]
    catalogue: Callable[[Path, Options], Catalogue]
    figures: Callable[[Floats, Floats, dict[str, float]], dict[str, Any]]

    @property
    def metrics(self) -> list[Metric]:
        return list(self.outputs)

    def metric(self, wanted: str | None) -> Metric:
        metrics = {metric.name: metric for metric in self.metrics}
        return choose(metrics, wanted or next(iter(metrics)), "metric")


def named_ids(data: Dataset, rows: pl.DataFrame, names: Names) -> pl.DataFrame:
    """The users, and any items, of these coded rows, under the caller's column names."""
    own = {USER_ID: names.user, ITEM_ID: names.item}
    return data.sides.decode(rows).rename(own, strict=False)


def text_digest(rows: pl.DataFrame) -> str:
    """Of the rows as text, which no library version and no test file can change."""
    digest = hashlib.sha256()
    for block in rows.iter_slices(500_000):
        digest.update(block.write_csv(include_header=False, float_precision=3).encode())
    return digest.hexdigest()


def require(folder: Path, *names: str) -> Path:
    """The file of the first of these tables that the folder holds."""
    if path := find(folder, *names):
        return path
    raise InputError.at(folder, None, f"has no {' or '.join(f'{name}.csv' for name in names)}")


def existing(names: Iterable[str], folder: Path, options: Options) -> list[Path]:
    """The files of those of these tables that the folder holds, and any other test file."""
    tables = filter(None, (*(find(folder, name) for name in names), options.test))
    return [part for path in tables for part in parts_of(path)]


def passed_over(folder: Path, read: Iterable[Path | None]) -> list[str]:
    used = {path.resolve() for path in read if path}
    others = sorted(
        p.name for p in folder.iterdir() if p.resolve() not in used and p.name[0] != "."
    )
    return [f"Passed over, as no input of this task: {', '.join(others)}."] if others else []
