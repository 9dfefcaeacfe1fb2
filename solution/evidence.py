"""What a stacker has to go on, and the contract that it keeps."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Final, Protocol, Self

import numpy as np

from features.arrays import Columns, Flags, Floats, Integers
from solution.predictor import SCORE
from validation.cases import Cases
from validation.metrics import Metric

BELIEF: Final = "belief"  # the probability or mean behind a decision


@dataclass(frozen=True)
class Evidence:
    """Predictions and features for some rows, made without those rows' answers."""

    predictions: dict[str, Columns]
    features: Columns
    cases: Cases

    @property
    def scores(self) -> Columns:
        return {name: columns[SCORE] for name, columns in self.predictions.items()}

    def take(self, rows: Integers | Flags) -> Self:
        predictions = {name: take(columns, rows) for name, columns in self.predictions.items()}
        return type(self)(predictions, take(self.features, rows), self.cases.take(rows))

    def only(self, names: Iterable[str]) -> Self:
        return replace(self, predictions={name: self.predictions[name] for name in names})


@dataclass(frozen=True)
class Stack:
    """A fitted stacker. `decide` gives what to hand in under SCORE, and its BELIEF if it has one.

    The rest explains it: shares by predictor, shares by feature group, and choices made.
    """

    decide: Callable[[Evidence], Columns]
    weights: dict[str, float] = field(default_factory=dict)
    importance: dict[str, float] = field(default_factory=dict)
    choices: dict[str, str] = field(default_factory=dict)


class Stacker(Protocol):
    """A frozen dataclass of settings."""

    def fit(self, evidence: Evidence, truth: Floats, metric: Metric, seed: int) -> Stack: ...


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
