"""A kind of task, such as ratings or visits: the models that can answer it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Final

from features.arrays import Floats
from solution.predictor import Predictor
from solution.settings import Value
from solution.stacking import Stacker
from validation.cases import Cases

ALONE: Final = "blend"  # the stacker that turns a single predictor's scores into decisions


@dataclass(frozen=True)
class Preset:
    """The stacker learns from so many `folds`. `settings` are by predictor or stacker."""

    predictors: Sequence[str]
    folds: int
    settings: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Kind:
    """The first of `stackers` is the default.

    `cases` describes queries to the metrics, given their own answers if those are in the data.
    """

    name: str
    predictors: Mapping[str, Predictor]
    baseline: str
    stackers: Mapping[str, Stacker]
    presets: Mapping[str, Preset]
    cases: Callable[[Any, Any, Floats | None], Cases]
