"""A task is data plus a few choices. Everything else is written once for all three."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from features.arrays import Floats, Integers
from features.builders.assemble import Builder
from features.data import Data
from podium.options import Options
from solution.evidence import Stacker
from solution.predictor import Predictor
from solution.settings import Value
from validation.answers import Answers
from validation.cases import Cases
from validation.formats import Format
from validation.intervals import Resampler

# The rows kept for the estimate are the same under every --seed, so no tuning run has seen them.
ESTIMATE_SEED = 0
LEAST_ROWS = 5
ALONE = "blend"  # the stacker that turns a single predictor's scores into decisions


@dataclass(frozen=True)
class Questions:
    """Some of `data.unlabelled`, by row number, with the ids by which the user knows them."""

    data: Data
    rows: Integers
    cases: Cases
    ids: pl.DataFrame


@dataclass(frozen=True)
class Competition:
    """A folder, read and split.

    The `graded` questions give the estimate, and their `truth` chooses nothing. The `test`
    questions are handed in. They share one data set unless the graded rows go on to train.
    `describe` and `known_ids` tell of the known rows of `graded.data`. `tuning_rows` splits off, by
    a seed, the known rows that tuning searches on and those that it is checked on.
    `comparison_rows` are the known rows on which ideas are compared.
    """

    graded: Questions
    truth: Floats
    resampler: Resampler
    basis: str
    test: Questions
    format: Format
    describe: Callable[[Integers], Cases]
    known_ids: pl.DataFrame
    tuning_rows: Callable[[int], tuple[Integers, Integers]]
    comparison_rows: Callable[[], Integers]
    training_digest: Callable[[], str]
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Preset:
    """The stacker learns from `folds` of the five folds. `settings` are by predictor or stacker."""

    predictors: Sequence[str]
    folds: int
    settings: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)


@dataclass(frozen=True)
class Task:
    """The first of `stackers` is the default.

    `format` and `answers` serve `check` and `score`, and read no more than they need.
    """

    name: str
    load: Callable[[Path, Options], Competition]
    format: Callable[[Path, Options], Format]
    answers: Callable[[Path], Answers]
    predictors: Mapping[str, Predictor]
    baseline: str
    stackers: Mapping[str, Stacker]
    builders: Mapping[str, Builder]
    presets: Mapping[str, Preset]

    @property
    def alone(self) -> Stacker:
        return self.stackers[ALONE]
