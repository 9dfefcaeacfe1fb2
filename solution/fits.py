"""The unit of work: fit one model on one fold. The local run, the cache and Dask all call it."""

import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, singledispatch
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from features.arrays import Columns, Floats, Integers
from features.data import Data, RatingData, VisitData
from features.errors import InputError
from features.matrices import Sparse
from solution.predictor import SCORE, Context, Predictor


@dataclass(frozen=True, eq=False)
class Fold:
    """Known rows to ask about, and further known rows whose answers the fit must do without."""

    asked: Integers
    withheld: Integers = field(default_factory=lambda: np.empty(0, int))

    @cached_property
    def digest(self) -> str:
        rows = np.concatenate([self.asked, [-1], self.withheld], dtype=np.int64)
        return hashlib.sha256(rows.tobytes()).hexdigest()

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fold) and self.digest == other.digest


@dataclass(frozen=True)
class Fit:
    """With no fold, the model learns from every known row and answers the unlabelled ones.

    `sources` are digests of the plug-ins that the result depends on.
    """

    name: str
    model: Predictor
    context: Context
    fold: Fold | None = None
    sources: tuple[str, ...] = ()


@dataclass(frozen=True)
class Output:
    """Arrays with an entry for each question, and facts about them that JSON can hold."""

    columns: Columns
    facts: dict[str, Any]


Run: TypeAlias = Callable[[Sequence[tuple[Fit, Data]]], list[Output]]


def run_fit(fit: Fit, data: Data) -> Output:
    """A pure function of its arguments, but for the time that it reports."""
    start = time.perf_counter()
    questions = data.unlabelled if fit.fold is None else data.questions(fit.fold.asked)
    data = data if fit.fold is None else training_data(data, fit.fold)
    answer = fit.model.fit(data, fit.context)(questions)
    named = answer if isinstance(answer, dict) else {SCORE: answer}
    columns: Columns = {name: np.asarray(values, np.float32) for name, values in named.items()}
    shape = (questions.shape[0], *data.target.shape[1:])
    for values in columns.values():
        if values.shape != shape:
            raise InputError(
                f"predictor {fit.name!r} answered in shape {values.shape}, not {shape}"
            )
    if SCORE in columns:
        columns[SCORE] = settle(data, questions, columns[SCORE])
    return Output(columns, {"seconds": time.perf_counter() - start})


@lru_cache(maxsize=4)
def training_data(data: Data, fold: Fold) -> Data:
    """Kept, so that fits and tuning trials on one fold share what they derive from it."""
    return data.hold_out(np.concatenate([fold.asked, fold.withheld]))


@singledispatch
def settle(data: Data, questions: Any, scores: Floats) -> Floats:
    """Make scores usable: the one place for clipping and the cold-start fallback."""
    raise NotImplementedError


@settle.register
def _settle_stars(data: RatingData, questions: pl.DataFrame, scores: Floats) -> Floats:
    unknown = ~np.isfinite(scores)
    if unknown.any():
        scores = np.where(unknown, data.biases.predict(questions), scores)
    return scores.clip(1, 5).astype(np.float32)


@settle.register
def _settle_visits(data: VisitData, questions: Sparse, scores: Floats) -> Floats:
    return np.where(np.isfinite(scores), scores, data.target.mean(axis=0)).astype(np.float32)
