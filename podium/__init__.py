"""Podium: leaderboard files for recommendation competitions, with an honest estimate."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import podium.own_packages  # noqa: F401  It must run before anything imports `features`.

# isort: split
from features.errors import InputError
from podium.api import (
    blend,
    bundle,
    check,
    fit,
    init,
    load,
    recommend,
    report,
    runs,
    score,
    similar,
    submit,
    tune,
    validate,
    write_sample,
)

if TYPE_CHECKING:
    from features.dataset import Dataset
    from podium.model.model import Model
    from solution.estimator import Estimator
    from solution.predictor import Context
    from solution.ratings.damping import damped
    from solution.settings import Choice, Range

# What plug-ins and annotations need. These load the numerical libraries, so they wait to be used.
_MODULES = {
    "Choice": "solution.settings",
    "Context": "solution.predictor",
    "Dataset": "features.dataset",
    "Estimator": "solution.estimator",
    "Model": "podium.model.model",
    "Range": "solution.settings",
    "damped": "solution.ratings.damping",
}

__all__ = [
    "Choice",
    "Context",
    "Dataset",
    "Estimator",
    "InputError",
    "Model",
    "Range",
    "blend",
    "bundle",
    "check",
    "damped",
    "fit",
    "init",
    "load",
    "recommend",
    "report",
    "runs",
    "score",
    "similar",
    "submit",
    "tune",
    "validate",
    "write_sample",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return [*globals(), *_MODULES]
