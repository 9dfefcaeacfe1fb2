"""Scoring a file from any tool against known answers."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import polars as pl

from features.arrays import Floats
from features.columns import ID_PAIR, PREDICTION, STARS, USER_ID
from features.errors import InputError
from features.read.matrix import read_matrix
from features.read.ratings import read_predictions
from validation import course
from validation.cases import Cases, History
from validation.metrics import COVERAGE, COVERAGE_DENSE, F1, MAE, MEAN_F1, RMSE, USER_F1, Metric


class Answers(Protocol):
    @property
    def truth(self) -> Floats: ...

    @property
    def cases(self) -> Cases: ...

    def line_up(self, submission: Path) -> Floats:
        """The file's prediction for each answer, or NaN. Any readable spelling will do."""


@dataclass(frozen=True)
class RatingAnswers:
    """`rows` has ids and stars. With the users' other ratings, coverage can be scored too."""

    rows: pl.DataFrame
    history: History | None = None

    @property
    def truth(self) -> Floats:
        return self.rows[STARS].to_numpy()

    @cached_property
    def cases(self) -> Cases:
        return Cases.plain(self.rows[USER_ID].rank("dense").to_numpy(), self.history)

    def line_up(self, submission: Path) -> Floats:
        given = read_predictions(submission)
        if given.select(ID_PAIR).equals(self.rows.select(ID_PAIR)):
            return given[PREDICTION].to_numpy()
        # The nth prediction for a repeated pair answers its nth row; the last stands for the rest.
        nth = pl.int_range(pl.len()).over(ID_PAIR).alias("nth")
        wanted, given = self.rows.with_columns(nth), given.with_columns(nth)
        found = wanted.join_asof(given, on="nth", by=ID_PAIR, check_sortedness=False)
        return found[PREDICTION].to_numpy()


@dataclass(frozen=True)
class VisitAnswers:
    truth: Floats

    @property
    def cases(self) -> Cases:
        return Cases.plain(np.arange(len(self.truth)))

    def line_up(self, submission: Path) -> Floats:
        named = read_matrix(submission)
        if named.shape != self.truth.shape:
            shapes = "is {} by {}, but the answers are {} by {}"
            raise InputError.at(submission, None, shapes.format(*named.shape, *self.truth.shape))
        return named.astype(float)


def metrics_for(truth: Floats, cases: Cases) -> list[Metric]:
    """Every metric that can be computed on these rows, the usual one first."""
    if truth.ndim == 2:
        return [MEAN_F1, F1, USER_F1]
    return [RMSE, MAE, *([COVERAGE, COVERAGE_DENSE] if cases.history else [])]


def course_figures(truth: Floats, predictions: Floats, scores: dict[str, float]) -> dict[str, Any]:
    """What the course asks to see beside the score."""
    if truth.ndim == 2:
        return {"points": {m.name: course.cornell_points(scores[m.name]) for m in (F1, USER_F1)}}
    return {
        "errors": course.error_counts(truth, predictions),
        "signed_errors": course.signed_error_counts(truth, predictions),
    }
