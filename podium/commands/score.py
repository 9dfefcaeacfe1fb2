"""`podium score`: score any tool's file, or compare two."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from features.errors import choose
from features.folder.settings import cutoff_of
from podium.competitions import detect
from podium.display import phrases
from podium.display.results import Result, Table
from podium.options import Options
from validation.answers import Answers
from validation.intervals import Estimate, LikeRows, paired_gain
from validation.list_answers import file_lists, holds_ranked
from validation.truth import file_answers


@dataclass(frozen=True)
class Score(Result):
    """`misses` are answers with no prediction. With any, there is a `fault` and no score.

    `gains` are how much better the file is than the other.
    """

    metric: str
    rows: int
    misses: int
    scores: dict[str, Estimate] = field(default_factory=dict)
    course: dict[str, Any] = field(default_factory=dict)
    gains: dict[str, Estimate] = field(default_factory=dict)
    ok: bool = True
    fault: str | None = None

    def summary(self) -> Iterator[str]:
        if self.fault:
            yield f"No score: {self.fault}"
            return
        yield f"Scored {self.rows:,} rows. Misses (rows with no prediction): 0."
        yield from (f"{name}: {estimate}" for name, estimate in self.scores.items())
        yield from self._course()
        for name, gain in self.gains.items():
            yield f"Against the other file, this one's {name} is {phrases.comparison(gain)}."

    def in_notebook(self) -> Iterator[str | Table]:
        yield next(self.summary())
        columns = {"Metric": list(self.scores), "Score": list(map(str, self.scores.values()))}
        if self.gains:
            columns["Against the other file"] = list(map(phrases.comparison, self.gains.values()))
        yield Table(list(columns), list(zip(*columns.values(), strict=True)))
        yield from self._course()

    def _course(self) -> Iterator[str]:
        yield from phrases.course(self.course)
        if signed := self.course.get("signed_errors"):
            yield f"Prediction minus actual: {phrases.listed(signed, ',', ': ')}."


def score(file: Path, source: Path, options: Options, against: Path | None = None) -> Score:
    """`source` is a file of answers, or a folder that holds them."""
    answers = _answers(file, source, options)
    metrics = {each.name: each for each in answers.metrics}
    main = choose(metrics, options.metric or next(iter(metrics)), "metric").name
    truth, cases, columns = answers.truth, answers.cases, []
    for path in [file, against] if against else [file]:
        predictions, is_given = answers.line_up(path)
        if misses := int(np.count_nonzero(~is_given)):
            fault = (
                f"{path} has no prediction for {misses:,} of the {len(cases):,} rows, "
                f"first for row {is_given.argmin() + 1:,} of the answers."
            )
            return Score(main, len(cases) - misses, misses, ok=False, fault=fault)
        columns.append(predictions)

    ours, *others = columns
    scores = {n: LikeRows().estimate(m, m.tally(truth, ours, cases)) for n, m in metrics.items()}
    gains = {
        name: paired_gain(each, truth, ours, other, cases)
        for other in others
        for name, each in metrics.items()
    }
    course = answers.course_figures(ours, {name: e.value for name, e in scores.items()})
    return Score(main, len(cases), 0, scores, course, gains)


def _answers(file: Path, source: Path, options: Options) -> Answers:
    if source.is_dir():
        return detect(source, options).answers(source)
    if cutoff_of(options.metric) or holds_ranked(file) or holds_ranked(source):
        return file_lists(source, file, options.metric)
    return file_answers(source)
