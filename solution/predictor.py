"""The contract that every predictor keeps."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Final, Protocol, TypeAlias

from features.arrays import Columns, Floats
from features.builders.assemble import Builder

SCORE: Final = "score"
PROBABILITY: Final = "probability_of_level_"

# Queries in, one score each out: a rating for a pair, or a row of affinities for a user. NaN means
# "no idea". To give the stacker more to go on, return named arrays with the scores under SCORE.
# A retriever gives users by items, as an array or as factors.
Predict: TypeAlias = Callable[[Any], Any]
# From so many rows of features to a value for each; and from features and labels to that.
Regress: TypeAlias = Callable[[Columns, int], Floats]
Learn: TypeAlias = Callable[[Columns, Floats], Regress]


@dataclass(frozen=True)
class Context:
    """What a fit gets besides its data: a seed, and the feature groups that are switched on."""

    seed: int = 0
    builders: Mapping[str, Builder] = field(default_factory=dict, hash=False)


class Predictor(Protocol):
    """A frozen dataclass of settings."""

    def fit(self, data: Any, context: Context) -> Predict: ...


class UsesFeatures:
    """Marks a model that calls the feature builders, and so depends on those of plug-ins."""


@dataclass(frozen=True)
class Explained:
    """A fitted model, with each feature group's share of the gain of its trees."""

    predict: Predict
    importance: dict[str, float]

    def __call__(self, queries: Any) -> Floats | Columns:
        return self.predict(queries)


@dataclass(frozen=True, eq=False)
class Parameters:
    """What a predictor `learnt`. Its `restore` takes that, with the data and the context."""

    learnt: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Restorable:
    """A fitted model that needs its data to answer, and so is stored as its `parameters` alone."""

    predict: Predict
    parameters: Parameters

    def __call__(self, queries: Any) -> Floats | Columns:
        return self.predict(queries)


def probability_columns(by_level: Floats) -> Columns:
    """From a table with a row for each level of the scale."""
    return {f"{PROBABILITY}{level}": row for level, row in enumerate(by_level)}
