"""What a user can choose about a run. The command line and the Python API both fill this in."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

from features.errors import InputError

MOST_SEED = 2**31 - 1

Place: TypeAlias = Path | str

HELP = {
    "task": "visits, stars, last-review, ratings or top-k, if the folder holds several.",
    "test": "The test file, if not the folder's own.",
    "metric": "Ratings: rmse, mae. last-review: also coverage, coverage-dense. "
    "visits: mean-f1, f1, user-f1. top-k: recall@K, ndcg@K, map@K.",
    "preset": "fast, full or best.",
    "predictors": "The predictors to stack, in place of the preset's.",
    "stacker": "Ratings: xgboost, blend, switch. visits: blend, vote, switch. "
    "top-k: lightgbm, blend.",
    "without": "Feature groups to drop.",
    "plugins": "Python files with your own features and predictors.",
    "settings": "A TOML file of settings to use, in place of the tuned ones.",
    "profile_totals": "stars: use the profiles' averages and counts, if they cover the test.",
    "with_val": "After scoring the validation file, train on it too.",
    "seed": "Seeds the folds and the models.",
    "workdir": "Where runs, studies and the cache go.",
    "cache": "Reuse and keep fits.",
    "scheduler": "Send the fits to the Dask scheduler at this address.",
    "progress": "Show progress bars.",
}


class TuningOptions(TypedDict, total=False):
    """As a caller may spell them."""

    task: str | None
    test: Place | None
    metric: str | None
    preset: str
    predictors: Sequence[str] | str
    stacker: str | None
    without: Sequence[str] | str
    plugins: Sequence[Place] | Place
    settings: Place | None
    profile_totals: bool
    seed: int
    workdir: Place
    cache: bool
    scheduler: str | None
    progress: bool


class FittingOptions(TuningOptions, total=False):
    with_val: bool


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

    @classmethod
    def of(cls, **given: Any) -> "Options":
        """Take paths as text too, and names as one comma-separated string."""
        given["plugins"] = tuple(map(to_path, _several(given.get("plugins", ()))))
        for name in ("test", "settings", "workdir"):
            if given.get(name) is not None:
                given[name] = to_path(given[name])
        for name in ("predictors", "without"):
            words = ",".join(_several(given.get(name, ()))).replace(",", " ").split()
            given[name] = tuple(dict.fromkeys(words))
        if not 0 <= (seed := given.get("seed", 0)) <= MOST_SEED:
            raise InputError(f"the seed must be from 0 to {MOST_SEED}, and is {seed}")
        return cls(**given)

    @property
    def choices(self) -> dict[str, Any]:
        """The options that, with the files, decide the result."""
        names = ("metric", "preset", "stacker", "profile_totals", "with_val", "seed")
        lists = {"predictors": list(self.predictors), "without": list(self.without)}
        return {name: getattr(self, name) for name in names} | lists


def to_path(path: Place) -> Path:
    return Path(path).expanduser()


def _several(values: Sequence[Place] | Place) -> list[str]:
    return [str(values)] if isinstance(values, str | Path) else [str(value) for value in values]
