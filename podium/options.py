"""What a user can choose about a run. The command line and the Python API both fill this in."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from features.errors import InputError

MOST_SEED = 2**31 - 1


@dataclass(frozen=True)
class Options:
    task: str | None = None
    test: Path | None = None
    metric: str | None = None
    preset: str = "full"
    predictors: Sequence[str] = ()
    stacker: str | None = None
    without: Sequence[str] = ()
    plugins: Sequence[Path] = ()
    settings: Path | None = None
    profile_totals: bool = True
    with_val: bool = False
    seed: int = 0
    workdir: Path = Path("submissions")
    cache: bool = True
    scheduler: str | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        """Take paths as text too, and names as one comma-separated string."""
        tidy: dict[str, object] = {"plugins": tuple(map(to_path, _several(self.plugins)))}
        for name in ("test", "settings", "workdir"):
            if (path := getattr(self, name)) is not None:
                tidy[name] = to_path(path)
        for name in ("predictors", "without"):
            words = ",".join(_several(getattr(self, name))).replace(",", " ").split()
            tidy[name] = tuple(dict.fromkeys(words))
        for name, value in tidy.items():
            object.__setattr__(self, name, value)
        if not 0 <= self.seed <= MOST_SEED:
            raise InputError(f"the seed must be from 0 to {MOST_SEED}, and is {self.seed}")

    @property
    def choices(self) -> dict[str, Any]:
        """The options that, with the files, decide the result."""
        names = ("metric", "preset", "stacker", "profile_totals", "with_val", "seed")
        lists = {"predictors": list(self.predictors), "without": list(self.without)}
        return {name: getattr(self, name) for name in names} | lists


def to_path(path: Path | str) -> Path:
    return Path(path).expanduser()


def _several(values: Sequence[Path | str] | Path) -> list[str]:
    return [str(values)] if isinstance(values, str | Path) else [str(value) for value in values]
