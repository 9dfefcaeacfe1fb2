"""The contract that every predictor keeps."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Final, Protocol, TypeAlias

from features.arrays import Columns, Floats

SCORE: Final = "score"
STAR_CHANCES: Final = tuple(f"chance_of_{stars}" for stars in range(1, 6))

# Questions in, one score each out: stars for a pair, or a row of affinities for a user. NaN means
# "no idea". To give the stacker more to go on, return named arrays with the scores under SCORE.
Predict: TypeAlias = Callable[[Any], Floats | Columns]


@dataclass(frozen=True)
class Context:
    """What a fit gets besides its data: a seed, and the feature groups that are switched on."""

    seed: int = 0
    builders: Mapping[str, Callable[..., Any]] = field(default_factory=dict)


class Predictor(Protocol):
    """A frozen dataclass of settings.

    One that calls `context.builders` sets the class attribute `builds_features = True`. Only then
    is it given the builders of plug-ins, and refitted when they change.
    """

    def fit(self, data: Any, context: Context) -> Predict: ...
