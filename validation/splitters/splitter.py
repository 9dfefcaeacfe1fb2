"""What every splitter offers, and the plain random way to do it."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, TypeAlias, TypeVar

import numpy as np

from features.arrays import Flags, Floats, Integers
from features.dataset import Data
from validation.sampling import k_fold, other_rows, random_rows

Split = TypeVar("Split", bound=Data)

Order: TypeAlias = Literal["random", "latest"]

FOLDS = 5
MOST_STACKER_ROWS = 300_000
# The rows kept for the estimate are the same under every --seed, so no tuning run has seen them.
HOLDOUT_SEED = 0
# More rows would narrow the interval little, and take the model further from the one handed in.
HOLDOUT_SHARE, MOST_HOLDOUT_ROWS = 0.1, 30_000
TUNING_SHARE = 0.15
COMPARISON_SHARE = 0.4


@dataclass(frozen=True, eq=False)
class Fold(Generic[Split]):
    """`rows` of some data are held out. They lead the unlabelled rows of what remains, `train`."""

    rows: Integers
    train: Split
    truth: Floats

    @classmethod
    def of(cls, data: Split, rows: Integers) -> "Fold[Split]":
        return cls(rows, data.hold_out(rows), data.target[rows])

    @property
    def queries(self) -> Any:
        return self.train.unlabelled[: len(self.rows)]


@dataclass(frozen=True, eq=False)
class Splitter:
    """Random rows, for a test that is a random sample of the same ratings."""

    name: ClassVar[Order] = "random"
    described: ClassVar[str] = "training rows"
    # Whether a fold's model differs from the whole one only in having fewer rows to learn from.
    has_learning_curve: ClassVar[bool] = True
    # Whether the test is from another period than the holdout, and so may be harder or easier.
    drifts: ClassVar[bool] = False
    # The share of the score by which the test may be harder than any rows that can be held out.
    harder_by: ClassVar[float] = 0.0

    def holdout(self, data: Any) -> Fold[Any]:
        """The rows that give the estimate."""
        size = len(data.target)
        return Fold.of(data, random_rows(size, holdout_share(size), HOLDOUT_SEED))

    def folds(self, data: Any, count: int, seed: int) -> list[Fold[Any]]:
        """The rows that the stacker learns from: `count` of five folds, or a sample of many."""
        size = len(data.target)
        parts = k_fold(size, max(FOLDS, math.ceil(size / MOST_STACKER_ROWS)), seed)
        return [Fold.of(data, rows) for rows in within_limit(parts[:count])]

    def past_only(self) -> "Splitter":
        """The same, where the test follows in time, with folds that see nothing of their future."""
        return self

    def tuning(self, data: Any, seed: int) -> tuple[Fold[Any], Fold[Any]]:
        """The rows that check a search, and of those that remain, the rows to search on."""
        check = Fold.of(data, random_rows(len(data.target), TUNING_SHARE, seed))
        return check, Fold.of(check.train, self._search_rows(check.train, seed))

    def training_size(self, data: Any, queries: Any) -> float:
        """Where these queries stand on the learning curve."""
        return len(data.target)

    def cleared(self, decisions: Any, data: Any) -> Any:
        """A fold's decisions for the unlabelled rows of `data`, less what `data` rules out."""
        return decisions

    def weights(self, data: Any, rows: Integers) -> Floats:
        """How much each of these held-out rows counts in a choice."""
        return np.ones(len(rows))

    def groups(self, data: Any, rows: Integers) -> Integers | None:
        """Which of these rows are hidden together, so that one gives another's error away."""
        return None

    def compared(self, data: Any, rows: Integers, seed: int) -> Flags:
        """Which of these out-of-fold rows judge an idea, while the stacker learns from the rest."""
        if (groups := self.groups(data, rows)) is None:
            return np.isin(rows, random_rows(len(data.target), COMPARISON_SHARE, seed))
        return np.isin(groups, random_rows(groups.max() + 1, COMPARISON_SHARE, seed))

    def _search_rows(self, data: Any, seed: int) -> Integers:
        return random_rows(len(data.target), TUNING_SHARE, seed)


def holdout_share(size: int) -> float:
    return min(HOLDOUT_SHARE, MOST_HOLDOUT_ROWS / size)


def within_limit(parts: list[Integers]) -> list[Integers]:
    """The first parts, up to the most rows that a stacker learns from."""
    sizes = np.cumsum([len(rows) for rows in parts])
    return parts[: max(int((sizes <= MOST_STACKER_ROWS).sum()), 1)]


def among_rest(size: int, held_out: Integers, rows: Integers) -> Integers:
    """The numbers that `rows` have once `held_out` are gone."""
    return np.searchsorted(other_rows(size, held_out), rows)
