"""What a user can choose about a run. The command line and the Python API both fill this in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

from features.errors import InputError

MOST_SEED = 2**31 - 1

Place: TypeAlias = Path | str
Settings: TypeAlias = Mapping[str, Mapping[str, Any]]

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
    "features": "Your own feature builders, by name.",
    "external": "Files of row_id and prediction: other tools' answers to an export's queries.",
    "settings": "A TOML file of settings to use, in place of the tuned ones.",
    "profile_totals": "stars: use the profiles' averages and counts, if they cover the test.",
    "with_val": "After scoring the validation file, train on it too.",
    "seed": "Seeds the folds and the models.",
    "workdir": "Where runs, studies and the cache go.",
    "cache": "Reuse and keep fits.",
    "jobs": "How many fits run at once; by default one for each usable core, up to eight.",
    "scheduler": "Send the fits to the Dask scheduler at this address.",
    "progress": "Show progress bars.",
}
# What only Python can pass.
OBJECTS_HELP = {
    "predictors": "A list may hold your own too. A dictionary of those by name joins the preset's.",
    "settings": "Or a dictionary by model.",
}


class TuningOptions(TypedDict, total=False):
    """As a caller may spell them."""

    task: str | None
    test: Place | None
    metric: str | None
    preset: str
    predictors: Sequence[Any] | Mapping[str, Any] | str
    features: Sequence[Any] | Mapping[str, Any]
    stacker: str | None
    without: Sequence[str] | str
    plugins: Sequence[Place] | Place
    settings: Place | Settings | None
    profile_totals: bool
    seed: int
    workdir: Place
    cache: bool
    jobs: int | None
    scheduler: str | None
    progress: bool


class FittingOptions(TuningOptions, total=False):
    with_val: bool


class StackingOptions(FittingOptions, total=False):
    external: Sequence[Place] | Place


@dataclass(frozen=True)
class Options:
    """`features` and `own_predictors` are objects from Python, by name."""

    task: str | None = None
    test: Path | None = None
    metric: str | None = None
    preset: str = "full"
    predictors: Sequence[str] = ()
    stacker: str | None = None
    without: Sequence[str] = ()
    plugins: Sequence[Path] = ()
    features: Mapping[str, Any] = field(default_factory=dict)
    own_predictors: Mapping[str, Any] = field(default_factory=dict)
    external: Sequence[Path] = ()
    settings: Path | Settings | None = None
    profile_totals: bool = True
    with_val: bool = False
    seed: int = 0
    workdir: Path = Path("submissions")
    cache: bool = True
    jobs: int | None = None
    scheduler: str | None = None
    progress: bool = False

    @classmethod
    def of(cls, **given: Any) -> "Options":
        """Take paths as text too, and names as one comma-separated string."""
        for name in ("plugins", "external"):
            given[name] = tuple(map(to_path, _several(given.get(name))))
        for name in ("test", "settings", "workdir"):
            if isinstance(given.get(name), str | PathLike):
                given[name] = to_path(given[name])
        lineup = _several(predictors := given.get("predictors"))
        given["features"] = _by_name(_several(given.get("features")))
        given["own_predictors"] = own = _by_name(p for p in lineup if not isinstance(p, str))
        given["predictors"] = _words(name for name in lineup if isinstance(name, str))
        if isinstance(predictors, Sequence):
            given["predictors"] += tuple(own)
        if isinstance(given.get("metric"), str):
            given["metric"] = given["metric"].lower()
        given["without"] = _words(_several(given.get("without")))
        if not 0 <= (seed := given.get("seed", 0)) <= MOST_SEED:
            raise InputError(f"the seed must be from 0 to {MOST_SEED}, and is {seed}")
        if (jobs := given.get("jobs")) is not None and jobs < 1:
            raise InputError(f"jobs must be at least 1, and is {jobs}")
        return cls(**given)

    @property
    def has_own_code(self) -> bool:
        return bool(self.plugins or self.features or self.own_predictors)

    @property
    def choices(self) -> dict[str, Any]:
        """The options that, with the files, decide the result."""
        names = ("metric", "preset", "stacker", "profile_totals", "with_val", "seed")
        lists = {"predictors": list(self.predictors), "without": list(self.without)}
        return {name: getattr(self, name) for name in names} | lists


def to_path(path: Place) -> Path:
    return Path(path).expanduser()


def _several(values: Any) -> list[Any]:
    if values is None:
        return []
    is_one = (
        isinstance(values, str | Mapping)
        or hasattr(values, "fit")
        or not isinstance(values, Iterable)
    )
    return [values] if is_one else list(values)


def _words(entries: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(",".join(entries).replace(",", " ").split()))


def _by_name(entries: Iterable[Any]) -> dict[str, Any]:
    """An object outside a dictionary goes by its function's name, or its class's."""
    named: dict[str, Any] = {}
    for entry in entries:
        label = getattr(entry, "__name__", type(entry).__name__.lower())
        for name, each in entry.items() if isinstance(entry, Mapping) else [(label, entry)]:
            if name in named:
                raise InputError(f"two objects are called {name!r}; name them in a dictionary")
            named[name] = each
    return named
