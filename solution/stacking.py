"""What a stacker has to go on, and the contract that it keeps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Final, Protocol, Self

import numpy as np

from features.arrays import Columns, Flags, Floats, Integers
from features.scale import Scale
from solution.predictor import SCORE
from validation.cases import Cases
from validation.metrics import Metric

EXPECTED: Final = "expected"  # the expected rating, or probability of a visit, behind a decision


@dataclass(frozen=True)
class MetaFeatures:
    """Predictions and features for some rows, made without those rows' answers."""

    predictions: dict[str, Columns]
    features: Columns
    cases: Cases
    scale: Scale

    @property
    def scores(self) -> Columns:
        return {name: columns[SCORE] for name, columns in self.predictions.items()}

    def take(self, rows: Integers | Flags) -> Self:
        predictions = {name: take(columns, rows) for name, columns in self.predictions.items()}
        return type(self)(predictions, take(self.features, rows), self.cases.take(rows), self.scale)

    def weighted(self, weights: Floats | None) -> Self:
        return replace(self, cases=self.cases.weighted(weights))

    def only(self, names: Iterable[str]) -> Self:
        return replace(self, predictions={name: self.predictions[name] for name in names})


@dataclass(frozen=True, kw_only=True, eq=False)
class Stack:
    """A fitted stacker, with its shares by predictor and by feature group, and its choices."""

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
    blanks = [np.full_like(next(iter(part.values())), np.nan) for part in filled]
    return {
        name: np.concatenate(
            [part.get(name, blank) for part, blank in zip(filled, blanks, strict=True)]
        )
        for name in names
    }


def take(columns: Columns, rows: Integers | Flags) -> Columns:
    return {name: values[rows] for name, values in columns.items()}
