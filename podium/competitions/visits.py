"""`visits`: which businesses did a new user visit? (Cornell CS/INFO 5304)"""

import hashlib
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from features.arrays import Flags
from features.builders.groups import VISIT_BUILDERS
from features.catalogue import Catalogue
from features.duplicates import copied_rows
from features.errors import InputError
from features.matrices import Sparse
from features.read.finding import find
from features.read.matrix import read_matrix, read_names
from features.tables import Names
from features.visit_data import VisitData, raw_names
from features.yelp.sides import YelpSides
from podium.competitions.competition import (
    LEAST_ROWS,
    Competition,
    Queries,
    Split,
    existing,
    passed_over,
    require,
)
from podium.options import Options
from solution.visits.kind import VISITS as KIND
from validation.answers import VisitAnswers
from validation.course import visit_figures
from validation.formats import VisitsFormat
from validation.intervals import LikeUsers
from validation.metrics import F1, MEAN_F1, USER_F1
from validation.splitters.erased_columns import ErasedColumns, row_hashes
from validation.submissions import Reader, submitted_visits

FILES = ("user-business", "user-business_test", "sample_bonus_submission", "business")
FEW_USERS = 100


def split(folder: Path, options: Options) -> Split:
    if options.with_val:
        raise InputError("--with-val needs a validation file, and visits has none")
    test_file, test, shape = _read_test(folder, options)
    train_file = require(folder, "user-business")
    train, erased = read_matrix(train_file), shape.columns
    if len(train) < LEAST_ROWS or train.shape[1] <= erased:
        cause = "is {} by {}; it needs {} users, and more than the {} erased columns"
        raise InputError.at(train_file, None, cause.format(*train.shape, LEAST_ROWS, erased))
    if test.shape[1] != train.shape[1]:
        cause = f"has {test.shape[1]} columns, but {train_file.name} has {train.shape[1]}"
        raise InputError.at(test_file, None, cause)

    visible, asked = (Sparse(part[:, erased:], dtype=np.float32) for part in (train, test))
    whole = VisitData(visible, train[:, :erased].astype(np.float32), asked)
    kept = np.flatnonzero(~copied_rows(row_hashes(whole)))
    names = _names(folder, train_file, train) if options.has_own_code else None
    raw = raw_names(pl.Series(names)) if names else {}
    final = VisitData(visible[kept], whole.target[kept], asked, raw)
    splitter = ErasedColumns(asked.sum(axis=1))
    fold = splitter.holdout(final)
    held, weights = fold.rows, splitter.weights(final, fold.rows)
    sample = find(folder, "sample_bonus_submission")
    return Split(
        train=fold.train,
        validation=Queries(np.arange(len(held)), _lines(kept[held]), weights),
        truth=final.target[held],
        final=final,
        test=Queries(np.arange(len(test)), _lines(np.arange(len(test)))),
        splitter=splitter,
        resampler=LikeUsers.by_activity(fold.queries.sum(axis=1), splitter.activity),
        basis=f"{len(held):,} {splitter.described}",
        known_ids=_lines(np.delete(kept, held)),
        training_digest=hashlib.sha256(train[kept].tobytes()).hexdigest(),
        names=Names("line", "column", "visits"),
        format=shape,
        inputs=[
            f"{train_file.name}: {len(train):,} users by {train.shape[1]:,} businesses.",
            f"{test_file.name}: {len(test):,} test users, with {erased} columns erased.",
            *([f"{sample.name}: the shape of the file to hand in."] if sample else []),
            *passed_over(folder, existing(FILES, folder, options)),
        ],
        notes=_notes(test_file, test, erased, len(train) - len(kept)),
    )


def _lines(rows: np.ndarray) -> pl.DataFrame:
    return pl.DataFrame({"line": rows + 1})


def _read_test(folder: Path, options: Options) -> tuple[Path, Flags, VisitsFormat]:
    path = options.test or require(folder, "user-business_test")
    test, sample = read_matrix(path), find(folder, "sample_bonus_submission")
    if not len(test):
        raise InputError.at(path, None, "is empty")
    if not sample:
        return path, test, VisitsFormat(len(test))
    shape = VisitsFormat.like(sample)
    if shape.users != len(test):
        cause = f"has {shape.users} lines, but {path.name} has {len(test)} users"
        raise InputError.at(sample, None, cause)
    return path, test, shape


def _notes(test_file: Path, test: Flags, erased: int, copies: int) -> list[str]:
    notes = []
    if ignored := int(test[:, :erased].sum()):
        notes.append(
            f"{ignored:,} visits in the first {erased} columns of {test_file.name} were ignored."
        )
    if copies:
        notes.append(f"{copies:,} training rows are copies of earlier ones, and count once.")
    if len(test) < FEW_USERS:
        notes.append(f"The interval is wide because the test has only {len(test)} users.")
    return notes


def _submissions(folder: Path, options: Options) -> Reader:
    shape = _read_test(folder, options)[2]
    return partial(submitted_visits, (shape.users, shape.columns))


def _answers(folder: Path) -> VisitAnswers:
    path, test, shape = _read_test(folder, Options())
    if not test[:, : shape.columns].any():
        raise InputError.at(path, None, "holds no answers: its first columns are erased")
    return VisitAnswers(test[:, : shape.columns].astype(float))


def _catalogue(folder: Path, options: Options) -> Catalogue:
    path = require(folder, "user-business")
    matrix = read_matrix(path)
    if not len(matrix):
        raise InputError.at(path, None, "is empty")
    return Catalogue.of_matrix(matrix, _names(folder, path, matrix), YelpSides.nouns)


def _names(folder: Path, matrix_file: Path, matrix: Flags) -> list[str] | None:
    if not (path := find(folder, "business")):
        return None
    if len(names := read_names(path)) != matrix.shape[1]:
        cause = f"has {len(names):,} names, but {matrix_file.name} has {matrix.shape[1]:,} columns"
        raise InputError.at(path, None, cause)
    return names


VISITS = Competition(
    name="visits",
    kind=KIND,
    builders=VISIT_BUILDERS,
    outputs=dict.fromkeys((MEAN_F1, F1, USER_F1), "bonus_submission.csv"),
    files=partial(existing, FILES),
    split=split,
    format=lambda folder, options: _read_test(folder, options)[2],
    submissions=_submissions,
    answers=_answers,
    catalogue=_catalogue,
    figures=lambda truth, predictions, scores: visit_figures(scores),
)
