"""A kind of task, such as ratings or visits: the models that can answer it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Final, TypeAlias

import numpy as np

from features.arrays import Columns, Floats
from features.builders.assemble import Builder
from solution import fits
from solution.predictor import Predictor
from solution.settings import Value
from solution.stacking import Stacker
from validation.cases import Cases
from validation.metrics import Metric

ALONE: Final = "blend"  # the stacker that turns a single predictor's scores into decisions

Settings: TypeAlias = Mapping[str, Mapping[str, Value]]
Grids: TypeAlias = Mapping[str, Mapping[str, Sequence[Value]]]
Shortlist: TypeAlias = Callable[
    [Mapping[str, Columns], Mapping[str, Builder], Any, Any], dict[str, Columns]
]


@dataclass(frozen=True)
class Preset:
    """The stacker, if not the kind's default, learns from so many `folds`, perhaps `past_only`.

    `settings` are by predictor or stacker, as are those that are `sized` to the training data.
    `grids` have the values that a predictor's settings may move to from those, as judged on so many
    held-out `choosing_rows`, under quicker `choosing_settings`.
    """

    predictors: Sequence[str]
    folds: int
    settings: Settings = field(default_factory=dict)
    sized: Callable[[Any], Settings] = lambda data: {}
    stacker: str | None = None
    past_only: bool = False
    grids: Grids = field(default_factory=dict)
    choosing_rows: int = 4000
    choosing_settings: Settings = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Kind:
    """The first of `stackers` is the default.

    cases: Describes queries to the metrics, given their own answers if those are in the data.
    answer: Asks a fitted predictor.
    shortlist: Where predictors answer with items of their own, picks those that the stacker ranks,
        and builds the features of those. So many `batch_rows` are ranked at once.
    stacked: Puts the answers of several folds one below the other.
    suits: Whether a preset's predictor, or a setting in its grid, has any use on this data.
    choosing: The metric that picks from a grid, if not the competition's.
    feature_user: Where no stacker uses features, the predictor that joins a preset for a plug-in's.
    """

    name: str
    predictors: Mapping[str, Predictor]
    baseline: str
    stackers: Mapping[str, Stacker]
    presets: Mapping[str, Preset]
    cases: Callable[[Any, Any, Floats | None], Cases]
    answer: fits.Answer = fits.answer
    shortlist: Shortlist | None = None
    stacked: Callable[[Sequence[Any]], Any] = np.concatenate
    batch_rows: int | None = None
    suits: Callable[[str, Any], bool] = lambda name, data: True
    choosing: Metric | None = None
    feature_user: str | None = None
