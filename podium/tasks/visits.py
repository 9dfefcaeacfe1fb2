"""`visits`: which businesses did a new user visit? (Cornell CS/INFO 5304)"""

import hashlib
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from features.arrays import Flags, Floats, Integers
from features.builders.groups import VISIT_BUILDERS
from features.data import VisitData
from features.errors import InputError
from features.matrices import Sparse
from features.read.files import find
from features.read.matrix import read_matrix
from podium.options import Options
from podium.tasks import require
from podium.tasks.task import ESTIMATE_SEED, LEAST_ROWS, Competition, Preset, Questions, Task
from solution.visits.catalogue import PREDICTORS, STACKERS
from validation import segments
from validation.answers import VisitAnswers
from validation.cases import Cases
from validation.formats import VisitsFormat
from validation.intervals import LikeUsers
from validation.matching import Matching
from validation.splits import k_fold, random_rows

ESTIMATE_SHARE = 0.2
COMPARISON_SHARE = 0.6
FEW_USERS = 100
QUICK_PREDICTORS = ["ease-weighted", "user-user", "item-item", "svd"]


def load(folder: Path, options: Options) -> Competition:
    if options.with_val:
        raise InputError("--with-val belongs to the stars task")
    test_file, test, shape = _read_test(folder, options)
    train_file = require(folder, "user-business")
    train, erased = read_matrix(train_file), shape.columns
    if len(train) < LEAST_ROWS or train.shape[1] <= erased:
        cause = "is {} by {}; it needs {} users, and more than the {} erased columns"
        raise InputError.at(train_file, None, cause.format(*train.shape, LEAST_ROWS, erased))
    if len(test) and test.shape[1] != train.shape[1]:
        cause = f"has {test.shape[1]} columns, but {train_file.name} has {train.shape[1]}"
        raise InputError.at(test_file, None, cause)
    test = test.reshape(-1, train.shape[1])

    visible, asked = (Sparse(part[:, erased:], dtype=np.float32) for part in (train, test))
    final = VisitData(visible, train[:, :erased].astype(np.float32), asked)
    held = random_rows(len(train), ESTIMATE_SHARE, ESTIMATE_SEED)
    data, activity = final.hold_out(held), asked.sum(axis=1)
    lines = pl.DataFrame({"line": np.arange(1, max(len(train), len(test)) + 1)})
    held_out = _cases(visible.sum(axis=1), activity, held)
    tested = Cases(
        np.arange(len(test)),
        np.ones(len(test)),
        segments.by_activity(activity),
        held_out.segment_names,
    )
    return Competition(
        graded=Questions(data, np.arange(len(held)), held_out, lines[held]),
        truth=final.target[held],
        resampler=LikeUsers.by_activity(visible[held].sum(axis=1), activity),
        basis=f"{len(held):,} held-out users, matched to the test users by activity",
        test=Questions(final, np.arange(len(test)), tested, lines[: len(test)]),
        format=shape,
        describe=partial(_cases, data.visible.sum(axis=1), activity),
        known_ids=lines[np.delete(np.arange(len(train)), held)],
        tuning_rows=partial(_tuning_rows, len(data.target)),
        comparison_rows=partial(random_rows, len(data.target), COMPARISON_SHARE, options.seed),
        training_digest=lambda: hashlib.sha256(train.tobytes()).hexdigest(),
        notes=_notes(test_file, test, erased),
    )


def _read_test(folder: Path, options: Options) -> tuple[Path, Flags, VisitsFormat]:
    path = options.test or require(folder, "user-business_test")
    test, sample = read_matrix(path), find(folder, "sample_bonus_submission")
    if not sample:
        return path, test, VisitsFormat(len(test))
    shape = VisitsFormat.like(sample)
    if shape.users != len(test):
        cause = f"has {shape.users} lines, but {path.name} has {len(test)} users"
        raise InputError.at(sample, None, cause)
    return path, test, shape


def _cases(activity: Floats, test_activity: Floats, rows: Integers) -> Cases:
    weights = Matching.by_activity(activity[rows], test_activity).weights()
    names = tuple(f"users with {name} visits" for name in segments.ACTIVITY_NAMES)
    return Cases(rows, weights, segments.by_activity(activity[rows]), names)


def _tuning_rows(users: int, seed: int) -> tuple[Integers, Integers]:
    search, check, *_ = k_fold(users, 4, seed + 1)
    return search, check


def _notes(test_file: Path, test: Flags, erased: int) -> list[str]:
    notes = []
    if ignored := int(test[:, :erased].sum()):
        notes.append(
            f"{ignored:,} visits in the first {erased} columns of {test_file.name} were ignored."
        )
    if 0 < len(test) < FEW_USERS:
        notes.append(f"The interval is wide because the test has only {len(test)} users.")
    return notes


def _answers(folder: Path) -> VisitAnswers:
    path, test, shape = _read_test(folder, Options())
    if not test[:, : shape.columns].any():
        raise InputError.at(path, None, "holds no answers: its first columns are erased")
    return VisitAnswers(test[:, : shape.columns].astype(float))


TASK = Task(
    name="visits",
    load=load,
    format=lambda folder, options: _read_test(folder, options)[2],
    answers=_answers,
    predictors=PREDICTORS,
    baseline="user-user",
    stackers=STACKERS,
    builders=VISIT_BUILDERS,
    presets={
        "full": Preset(["autoencoder", "lightgbm", "ease-kernel", *QUICK_PREDICTORS], folds=1),
        "fast": Preset(QUICK_PREDICTORS, folds=1),
    },
)
