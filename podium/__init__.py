"""Podium: leaderboard files for Yelp recommendation competitions, with an honest estimate."""

import podium.own_packages  # noqa: F401  It must run before anything imports `features`.

# isort: split
from features.errors import InputError
from podium.api import (
    bundle,
    check,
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

__all__ = [
    "InputError",
    "bundle",
    "check",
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
