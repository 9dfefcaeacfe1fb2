"""The commands as functions, for notebooks and scripts.

`options` are the fields of `podium.options.Options`, which mirror the command line's flags. Each
function imports what it needs when it is called, so that `import podium` costs next to nothing.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from podium.options import Options, to_path

if TYPE_CHECKING:
    from podium.commands.check import Check
    from podium.commands.report import Report
    from podium.commands.runs import Runs
    from podium.commands.score import Score
    from podium.commands.submit import Submission
    from podium.commands.tune import Tuning
    from podium.commands.validate import Leaderboard

Place: TypeAlias = Path | str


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
