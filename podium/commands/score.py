"""`podium score`: score any tool's file, or compare two."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from features.errors import InputError, choose
from features.read.matrix import is_matrix, read_matrix
from features.read.ratings import read_ratings
from podium.options import Options
from podium.tasks import detect, load_task
from validation.answers import Answers, RatingAnswers, VisitAnswers, course_figures, metrics_for
from validation.intervals import Estimate, LikeRows, paired_gain


@dataclass(frozen=True)
class Score:
    """`misses` are answers with no prediction, which the scores leave out.

    `gains` are how much better the file is than the other, over the rows that both predict.
    """

    metric: str
    rows: int
    misses: int
    scores: dict[str, Estimate]
    course: dict[str, Any]
    gains: dict[str, Estimate]


def score(file: Path, truth: Path, options: Options, against: Path | None = None) -> Score:
    answers = _read_answers(truth, options)
    metrics = {metric.name: metric for metric in metrics_for(answers.truth, answers.cases)}
    main = choose(metrics, options.metric or next(iter(metrics)), "metric")
    files = [file, against] if against else [file]
    columns = [answers.line_up(path) for path in files]
    given = [~np.isnan(values if values.ndim == 1 else values.sum(axis=1)) for values in columns]
    both = np.logical_and.reduce(given)
    if not both.any():
        raise InputError(f"no row of {truth} is predicted by {' and '.join(map(str, files))}")

    actual, predicted, cases = answers.truth[given[0]], columns[0][given[0]], answers.cases
    scores = {
        name: LikeRows().estimate(metric, metric.tally(actual, predicted, cases.take(given[0])))
        for name, metric in metrics.items()
    }
    gains = {
        name: paired_gain(
            metric, answers.truth[both], columns[0][both], other[both], cases.take(both)
        )
        for other in columns[1:]
        for name, metric in metrics.items()
    }
    course = course_figures(actual, predicted, {name: e.value for name, e in scores.items()})
    return Score(main.name, len(actual), int((~given[0]).sum()), scores, course, gains)


def _read_answers(truth: Path, options: Options) -> Answers:
    if truth.is_dir():
        return load_task(detect(truth, options.task)).answers(truth)
    if is_matrix(truth):
        return VisitAnswers(read_matrix(truth).astype(float))
    return RatingAnswers(read_ratings(truth))
