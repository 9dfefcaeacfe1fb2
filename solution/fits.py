"""The unit of work: fit one model on one dataset. Threads, the cache and Dask all call it."""

import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np

from features.arrays import Columns
from features.dataset import Data
from features.errors import InputError
from solution.predictor import SCORE, Context, Explained, Predict, Predictor

Key = TypeVar("Key", bound=Hashable)
Answer: TypeAlias = Callable[[str, Predict, Any, Any, bool], Columns]


def answer(name: str, fitted: Predict, data: Data, queries: Any, required: bool = False) -> Columns:
    """A fitted model's arrays, checked, and with scores that a stacker can use.

    If it is `required` to, it must have a score for some of the queries.
    """
    given = fitted(queries)
    named = given if isinstance(given, dict) else {SCORE: given}
    columns: Columns = {key: np.asarray(values, np.float32) for key, values in named.items()}
    shape = (queries.shape[0], *data.target.shape[1:])
    for values in columns.values():
        if values.shape != shape:
            raise InputError(f"predictor {name!r} answered in shape {values.shape}, not {shape}")
    if required:
        require_scores(name, columns)
    if SCORE in columns:
        columns[SCORE] = data.clip_and_fill(queries, columns[SCORE])
    return columns


def require_scores(name: str, columns: Columns) -> None:
    if SCORE not in columns:
        raise InputError(f"predictor {name!r} must return its scores, or have them under {SCORE!r}")
    if len(scores := columns[SCORE]) and not np.isfinite(scores).any():
        raise InputError(
            f"predictor {name!r} answered NaN for all of {len(scores):,} queries. Check its joins: "
            "`user` and `item` are integer codes, and the queries are not among the known rows"
        )


@dataclass(frozen=True)
class Fit:
    """The model answers the first so many unlabelled `rows`. With None it answers all, and is kept.

    `sources` are digests of the plug-ins that the result depends on. `answer` is the kind's.
    A plug-in's predictor is `required` to have some answer, where one of Podium's may fall back.
    """

    name: str
    model: Predictor
    context: Context
    rows: int | None = None
    sources: tuple[str, ...] = ()
    answer: Answer = answer
    required: bool = False


@dataclass(frozen=True)
class Output:
    """Arrays with an entry for each query, and the `fitted` model if it was kept."""

    columns: Columns
    seconds: float
    fitted: Any = None
    importance: dict[str, float] = field(default_factory=dict)


Job: TypeAlias = tuple[Fit, Data]


class Runner(Protocol):
    def run(self, jobs: Mapping[Key, Job]) -> dict[Key, Output]:
        """Run the jobs, starting them in this order."""

    def remember(self, inputs: object, compute: Callable[[], Output]) -> Output:
        """The output for these inputs, computed here if it is not kept."""


def run_fit(fit: Fit, data: Data) -> Output:
    """A pure function of its arguments, but for the time that it reports."""
    start = time.perf_counter()
    fitted = fit.model.fit(data, fit.context)
    columns = fit.answer(fit.name, fitted, data, data.unlabelled[: fit.rows], fit.required)
    return Output(
        columns,
        time.perf_counter() - start,
        fitted if fit.rows is None else None,
        fitted.importance if isinstance(fitted, Explained) else {},
    )
