"""Tuned settings: a small TOML file for each task, metric and training set."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from features.errors import InputError
from features.read.files import read_text
from podium.options import Options
from podium.store.files import file_digest, write_whole
from solution.settings import Value

FORMAT = 1
HEADING = "# Written by `podium tune`. Edit freely; a setting that is left out has its default.\n"


@dataclass(frozen=True)
class Tuned:
    """Settings by predictor or stacker, and the digest of the data that they were tuned on."""

    path: Path
    data: str | None
    settings: dict[str, dict[str, Value]]


def tuned_path(workdir: Path, task: str, metric: str, data: str) -> Path:
    return workdir / "tuned" / f"{task}_{metric}_{data[:12]}.toml"


def candidates(task: str, options: Options) -> list[Path]:
    """The files that might apply to a run."""
    if options.settings:
        return [options.settings]
    return sorted((options.workdir / "tuned").glob(f"{task}_*.toml"))


def find_tuned(
    task: str, metric: str, data_digest: Callable[[], str], options: Options
) -> tuple[Tuned | None, list[str]]:
    """The settings to use, if any, and notes that say what was used or passed over."""
    if not (paths := candidates(task, options)):
        return None, []
    data = data_digest()
    path = options.settings or tuned_path(options.workdir, task, metric, data)
    if path not in paths:
        return None, [
            f"Not using {other}: it was tuned on other data or for another metric. "
            "--settings applies it anyway."
            for other in paths
        ]
    tuned = read_tuned(path)
    if tuned.data not in (None, data) and not options.settings:
        return None, [
            f"Not using {path}: it was tuned on other data. --settings applies it anyway."
        ]
    origin = "" if tuned.data in (None, data) else ", which were tuned on other data"
    return tuned, [f"Using the settings in {path}{origin}."]


def read_tuned(path: Path) -> Tuned:
    try:
        table = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError.at(path, None, f"is not valid TOML: {error}") from error
    if (found := table.pop("format", FORMAT)) != FORMAT:
        raise InputError.at(path, None, f"has format {found!r}; this Podium reads format {FORMAT}")
    data = table.pop("data", None)
    for name, settings in table.items():
        if not isinstance(settings, dict):
            raise InputError.at(path, None, f"{name} must stand under a heading, such as [bayes]")
    return Tuned(path, data, table)


def write_tuned(tuned: Tuned) -> Path | None:
    """Returns where the file that was there, perhaps edited by hand, has been kept."""
    kept = None
    if tuned.path.exists():
        kept = tuned.path.with_suffix(f".{file_digest(tuned.path)[:8]}.old")
        write_whole(kept, tuned.path.read_bytes())
    text = tomli_w.dumps({"format": FORMAT, "data": tuned.data, **tuned.settings})
    write_whole(tuned.path, (HEADING + text).encode())
    return kept
