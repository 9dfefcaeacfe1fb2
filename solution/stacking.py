"""What a stacker has to go on, and the contract that it keeps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Final, Protocol, Self

import numpy as np

from features.arrays import Columns, Flags, Floats, Integers
from features.scale import Scale
from solution.predictor import SCORE
from validation.cases import Cases
from validation.metrics import Metric

# Columns that go beside the predictors', under names that none may take.
FEATURES: Final = "features"
CANDIDATES: Final = "the candidates"
EXPECTED: Final = "expected"  # the expected rating, or probability of a visit, behind a decision


@dataclass(frozen=True)
class MetaFeatures:
    """Predictions and features for some rows, made without those rows' answers.

    In a top-k task, a row is a user, and every array has a column for each of the `candidates`.
    """

    predictions: dict[str, Columns]
    features: Columns
    cases: Cases
    scale: Scale
    candidates: Integers | None = None

    @property
    def scores(self) -> Columns:
        return {name: columns[SCORE] for name, columns in self.predictions.items()}

    def take(self, rows: Integers | Flags) -> Self:
        predictions = {name: take(columns, rows) for name, columns in self.predictions.items()}
        features, cases = take(self.features, rows), self.cases.take(rows)
        candidates = None if self.candidates is None else self.candidates[rows]
        return type(self)(predictions, features, cases, self.scale, candidates)

    def only(self, names: Iterable[str]) -> Self:
        return replace(self, predictions={name: self.predictions[name] for name in names})


@dataclass(frozen=True, kw_only=True, eq=False)
class Stack:
    """A fitted stacker, with its shares by predictor and by feature group, and its choices."""

    # In words, with a place for the predictors and their shares.
    method: ClassVar[str] = "a weighted mean of {}"

    weights: dict[str, float]
    importance: dict[str, float] = field(default_factory=dict)
    choices: dict[str, str] = field(default_factory=dict)

    def decide(self, meta: MetaFeatures, metric: Metric) -> Columns:
        """What to hand in, under SCORE, and what is EXPECTED if the stack knows."""
        raise NotImplementedError

    def without_features(self) -> "Stack":
        """The part of the stack that goes by the predictions alone."""
        return self


class Stacker(Protocol):
    """A frozen dataclass of settings."""

    def fit(self, meta: MetaFeatures, truth: Floats, metric: Metric, seed: int) -> Stack: ...


def concatenate(parts: Sequence[Columns]) -> Columns:
    """Join blocks of rows. A column that a block lacks is missing there."""
    filled = [part for part in parts if part]
    names = dict.fromkeys(name for part in filled for name in part)

    def column(part: Columns, name: str) -> Floats:
        return part[name] if name in part else np.full_like(next(iter(part.values())), np.nan)

    return {name: np.concatenate([column(part, name) for part in filled]) for name in names}


def take(columns: Columns, rows: Integers | Flags) -> Columns:
    return {name: values[rows] for name, values in columns.items()}
