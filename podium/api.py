"""The commands as functions, for notebooks and scripts.

`options` are the fields of `podium.options.Options`, which mirror the command line's flags. Each
function imports what it needs when it is called, so that `import podium` costs next to nothing.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from podium.options import Options, to_path

if TYPE_CHECKING:
    from podium.commands.bundle import Bundle
    from podium.commands.check import Check
    from podium.commands.recommend import Recommendations
    from podium.commands.report import Report
    from podium.commands.runs import Runs
    from podium.commands.score import Score
    from podium.commands.similar import Similar
    from podium.commands.submit import Submission
    from podium.commands.tune import Tuning
    from podium.commands.validate import Leaderboard

Place: TypeAlias = Path | str
Businesses: TypeAlias = Sequence[int | str] | int | str

TOP = 5


def submit(data: Place, out: Place | None = None, **options: Any) -> "Submission":
    """Fit, write the file to hand in, check its format, and estimate its score."""
    from podium.commands.submit import submit

    return submit(to_path(data), Options(**options), _optional(out))


def validate(data: Place, export: Place | None = None, **options: Any) -> "Leaderboard":
    """Score each predictor and the stack, with intervals and times."""
    from podium.commands.validate import validate

    return validate(to_path(data), Options(**options), _optional(export))


def tune(
    data: Place, trials: int | None = None, minutes: float | None = None, **options: Any
) -> "Tuning":
    """Search for better settings, which later runs on this data then use."""
    from podium.commands.tune import tune

    return tune(to_path(data), Options(**options), trials, minutes)


def report(data: Place, out: Place | None = None, **options: Any) -> "Report":
    """Write one self-contained HTML file on where the models win and fail."""
    from podium.commands.report import report

    return report(to_path(data), Options(**options), _optional(out))


def recommend(
    data: Place,
    user: int | str | None = None,
    *,
    liked: Businesses = (),
    method: str | None = None,
    top: int = TOP,
    among: str | None = None,
    full_cosine: bool = False,
    explore: bool = False,
    **options: Any,
) -> "Recommendations":
    """List businesses for a user, or for someone who `liked` these, each with its reason."""
    from podium.commands.recommend import recommend

    return recommend(
        to_path(data),
        Options(**options),
        user=user,
        liked=_listed(liked),
        method=method,
        top=top,
        among=among,
        full_cosine=full_cosine,
        explore=explore,
    )


def similar(data: Place, business: int | str, top: int = TOP, **options: Any) -> "Similar":
    """List the businesses most like one, given by id or name, and name its cluster."""
    from podium.commands.similar import similar

    return similar(to_path(data), Options(**options), business, top)


def bundle(
    data: Place,
    out: Place | None = None,
    *,
    names: Sequence[str] = (),
    visited: Businesses = (),
    force: bool = False,
    **options: Any,
) -> "Bundle":
    """Write what the course wants handed in: notebooks and scripts, or the comment block."""
    from podium.commands.bundle import bundle

    group = [name.strip() for entry in _listed(names) for name in entry.split(",") if name.strip()]
    return bundle(to_path(data), Options(**options), _optional(out), group, _listed(visited), force)


def check(file: Place, data: Place, **options: Any) -> "Check":
    """Tell whether a file, from any tool, is in the exact format."""
    from podium.commands.check import check

    return check(to_path(file), to_path(data), Options(**options))


def score(file: Place, truth: Place, against: Place | None = None, **options: Any) -> "Score":
    """Score any tool's file against a file or folder of answers, or compare two files."""
    from podium.commands.score import score

    return score(to_path(file), to_path(truth), Options(**options), _optional(against))


def runs(**options: Any) -> "Runs":
    """List the earlier submissions, with the settings in which they differ."""
    from podium.commands.runs import runs

    return runs(Options(**options))


def write_sample(folder: Place, seed: int = 0, scale: float = 1.0) -> list[Path]:
    """Write generated data, one folder for each task."""
    from podium.sample import write_sample

    return write_sample(to_path(folder), seed, scale)


def _optional(place: Place | None) -> Path | None:
    return None if place is None else to_path(place)


def _listed(values: Businesses) -> list[str]:
    return [str(values)] if isinstance(values, int | str) else [str(value) for value in values]
