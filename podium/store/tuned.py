"""Tuned settings: a small TOML file for each task, metric, training set and preset."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from features.errors import InputError
from features.read.text import read_toml
from podium.options import Options
from podium.store.files import file_digest, write_whole

FORMAT = 2
HEADING = "# Written by `podium tune`. Edit freely; a setting that is left out has its default.\n"


@dataclass(frozen=True)
class Tuned:
    """Settings by predictor or stacker, and the digest of the data that they were tuned on.

    `plugged` names those of the predictors that came from plug-ins.
    """

    path: Path
    data: str | None
    settings: dict[str, dict[str, Any]]
    plugged: list[str]


@dataclass(frozen=True)
class TunedFiles:
    """Where the tuning of one task and metric on one training set is kept."""

    options: Options
    task: str
    metric: str
    data: str

    @property
    def study(self) -> Path:
        return self._named(".sqlite")

    @property
    def path(self) -> Path:
        """The settings that were tuned under this preset."""
        return self._named(f"_{self.options.preset}.toml")

    def own(self) -> Tuned | None:
        """This preset's settings, or else those of a file whose name has no preset."""
        found = (read_tuned(path) for path in (self.path, self._named(".toml")) if path.exists())
        return next((tuned for tuned in found if tuned.data in (None, self.data)), None)

    def find(self) -> tuple[Tuned | None, list[str]]:
        """The settings to use, if any, and notes that say what was used or passed over."""
        if isinstance(named := self.options.settings, Mapping):
            return _tuned(Path("settings"), _plain(named)), []
        if named:
            tuned = read_tuned(named)
            origin = "" if tuned.data in (None, self.data) else ", which were tuned on other data"
            return tuned, [f"Using the settings in {named}{origin}."]
        if own := self.own():
            return own, [f"Using the settings in {own.path}."]
        return None, [
            f"Not using {other}: it was tuned on other data, or for another metric or preset. "
            "--settings applies it anyway."
            for other in settings_files(self.options)
            if other.name.startswith(f"{self.task}_")
        ]

    def _named(self, ending: str) -> Path:
        return (
            self.options.workdir / "tuned" / f"{self.task}_{self.metric}_{self.data[:12]}{ending}"
        )


def settings_files(options: Options) -> list[Path]:
    """The files that might apply to a run."""
    named = options.settings
    if isinstance(named, Mapping):
        return []
    return [named] if named else sorted((options.workdir / "tuned").glob("*.toml"))


def read_tuned(path: Path) -> Tuned:
    return _tuned(path, read_toml(path))


def _plain(value: Any) -> Any:
    """A copy, with Python's numbers for NumPy's."""
    if isinstance(value, Mapping):
        return {key: _plain(inner) for key, inner in value.items()}
    return value.item() if hasattr(value, "item") else value


def _tuned(path: Path, table: dict[str, Any]) -> Tuned:
    if (found := table.pop("format", FORMAT)) not in range(1, FORMAT + 1):
        cause = f"has format {found!r}; this Podium reads up to format {FORMAT}"
        raise InputError.at(path, None, cause)
    data = table.pop("data", None)
    plugged = table.pop("plugged") if isinstance(table.get("plugged"), list) else []
    for name, settings in table.items():
        if not isinstance(settings, dict):
            raise InputError.at(path, None, f"{name} must stand under a heading, such as [bayes]")
    return Tuned(path, data, table, plugged)


def write_tuned(tuned: Tuned) -> Path | None:
    """Returns where the file that was there, perhaps edited by hand, has been kept."""
    kept = None
    if tuned.path.exists():
        kept = tuned.path.with_suffix(f".{file_digest(tuned.path)[:8]}.old")
        write_whole(kept, tuned.path.read_bytes())
    plugged = {"plugged": tuned.plugged} if tuned.plugged else {}
    text = tomli_w.dumps({"format": FORMAT, "data": tuned.data, **plugged, **tuned.settings})
    write_whole(tuned.path, (HEADING + text).encode())
    return kept
