"""Known answers, and how a file from any tool is lined up with them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import polars as pl

from features.arrays import Flags, Floats
from features.columns import RATING, USER_ID
from features.folder.predictions import RowKeys
from validation import course
from validation.cases import Cases, History
from validation.metrics import COVERAGE, COVERAGE_DENSE, F1, MAE, MEAN_F1, RMSE, USER_F1, Metric
from validation.submissions import submitted_visits


class Answers(Protocol):
    @property
    def truth(self) -> Floats: ...

    @property
    def cases(self) -> Cases: ...

    @property
    def metrics(self) -> tuple[Metric, ...]:
        """Every metric that can be computed on these rows, the usual one first."""

    def line_up(self, submission: Path) -> tuple[Floats, Flags]:
        """The file's prediction for each answer, and whether it has one. Any spelling will do."""

    def course_figures(self, predictions: Floats, scores: Mapping[str, float]) -> dict[str, Any]:
        """What a course asks to see beside the score."""


@dataclass(frozen=True)
class RatingAnswers:
    """`rows` has `rating`, and `user_id` and `item_id` unless only `keys` name the rows."""

    rows: pl.DataFrame
    history: History | None = None
    keys: RowKeys = field(default_factory=RowKeys)
    metric: str | None = None

    @property
    def truth(self) -> Floats:
        return self.rows[RATING].to_numpy()

    @cached_property
    def cases(self) -> Cases:
        if USER_ID not in self.rows.columns:
            return Cases.plain(np.arange(len(self.rows)))
        return Cases.plain(self.rows[USER_ID].rank("dense").to_numpy(), self.history)

    @property
    def metrics(self) -> tuple[Metric, ...]:
        metrics = RMSE, MAE, *([COVERAGE, COVERAGE_DENSE] if self.history else [])
        return tuple(sorted(metrics, key=lambda each: each.name != self.metric))

    def line_up(self, submission: Path) -> tuple[Floats, Flags]:
        found = self.keys.predictions(submission, self.rows)
        return found.to_numpy(), found.is_not_null().to_numpy()

    def course_figures(self, predictions: Floats, scores: Mapping[str, float]) -> dict[str, Any]:
        return {}


class StarAnswers(RatingAnswers):
    """Yelp's ratings, whose errors the course counts in bands of one star."""

    def course_figures(self, predictions: Floats, scores: Mapping[str, float]) -> dict[str, Any]:
        return course.star_figures(self.truth, predictions)


@dataclass(frozen=True)
class VisitAnswers:
    truth: Floats

    @property
    def cases(self) -> Cases:
        return Cases.plain(np.arange(len(self.truth)))

    @property
    def metrics(self) -> tuple[Metric, ...]:
        return MEAN_F1, F1, USER_F1

    def line_up(self, submission: Path) -> tuple[Floats, Flags]:
        named = submitted_visits((len(self.truth), self.truth.shape[1]), submission)
        return named.astype(float), np.ones(len(named), bool)

    def course_figures(self, predictions: Floats, scores: Mapping[str, float]) -> dict[str, Any]:
        return course.visit_figures(scores)
