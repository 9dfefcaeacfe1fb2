"""The commands as functions, for notebooks and scripts.

Each imports what it needs when it is called, so that `import podium` costs next to nothing.
"""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

from features.errors import InputError
from podium.options import FittingOptions, Options, Place, StackingOptions, TuningOptions, to_path
from podium.signatures import named_options

if TYPE_CHECKING:
    from podium.commands.blend import Blended
    from podium.commands.bundle import Bundle
    from podium.commands.check import Check
    from podium.commands.init import Described
    from podium.commands.report import Report
    from podium.commands.runs import Runs
    from podium.commands.score import Score
    from podium.commands.submit import Submission
    from podium.commands.validate import Leaderboard
    from podium.model.model import Model
    from podium.tuning.tuner import Tuning

Ids: TypeAlias = Iterable[int | str] | int | str
Plugins: TypeAlias = Sequence[Place] | Place

TOP = 5


@named_options
def fit(
    data: Any,
    *,
    user: str | None = None,
    item: str | None = None,
    rating: str | None = None,
    time: str | None = None,
    users: Any = None,
    items: Any = None,
    unlabelled: Any = None,
    holdout: str | None = None,
    repeats: bool | None = None,
    **options: Unpack[FittingOptions],
) -> "Model":
    """Fit a model that can predict, recommend and be saved.

    `data` is a competition's folder, or a frame of ratings: Polars', pandas', or any that Narwhals
    takes. With no ratings, or a `metric` such as ndcg@10, the model is a top-k one. These are for a
    frame:

    user, item, rating, time: Its columns, where their names do not tell.
    users, items: Frames that describe them, each with its id column.
    unlabelled: A frame of the pairs, or the users, that you will ask about. The estimate is then
        for those, and pairs are predicted a little better.
    holdout: "latest" if those follow the ratings in time, or "random". Their dates usually tell.
    repeats: Whether a top-k list may hold an item that the user already has.
    """
    from podium.commands.fit import fit_folder, fit_frames

    columns = {"user": user, "item": item, "rating": rating, "time": time}
    roles = {**columns, "users": users, "items": items, "unlabelled": unlabelled}
    if not isinstance(data, str | PathLike):
        return fit_frames(data, roles, holdout, bool(repeats), Options.of(**options))
    stated = {**roles, "holdout": holdout, "repeats": repeats}
    if given := [name for name, value in stated.items() if value is not None]:
        raise InputError(f"`{given[0]}` is for frames; a folder says that in its competition.toml")
    return fit_folder(to_path(Path(data)), Options.of(**options))


def load(
    file: Place, *, plugins: Plugins = (), features: Any = (), predictors: Any = ()
) -> "Model":
    """Open a saved model. Nothing in the file is run, so pass again any code of your own."""
    from podium.model.model import Model

    return Model.load(
        to_path(file), Options.of(plugins=plugins, features=features, predictors=predictors)
    )


@named_options
def submit(
    data: Place, out: Place | None = None, **options: Unpack[StackingOptions]
) -> "Submission":
    """Fit on the folder `data`, write the file to hand in, check it, and estimate its score.

    `out` is where to write, if not in the work folder.
    """
    from podium.commands.submit import submit

    return submit(_folder(data), Options.of(**options), _optional(out))


@named_options
def validate(
    data: Place, export: Place | None = None, **options: Unpack[StackingOptions]
) -> "Leaderboard":
    """Score each predictor and the stack on the folder `data`, with intervals and times.

    `export` is a folder for the folds, the features and the predictions, as Parquet.
    """
    from podium.commands.validate import validate

    return validate(_folder(data), Options.of(**options), _optional(export))


@named_options
def tune(
    data: Place,
    trials: int | None = None,
    minutes: float | None = None,
    **options: Unpack[TuningOptions],
) -> "Tuning":
    """Search for better settings, which later runs on this data and preset then use.

    `trials` counts those of earlier runs too, and `minutes` bounds the whole call.
    """
    from podium.commands.tune import tune

    return tune(_folder(data), Options.of(**options), trials, minutes)


@named_options
def report(data: Place, out: Place | None = None, **options: Unpack[StackingOptions]) -> "Report":
    """Write one self-contained HTML file, `out`, on where the models win and fail."""
    from podium.commands.report import report

    return report(_folder(data), Options.of(**options), _optional(out))


@named_options
def bundle(
    data: Place,
    out: Place | None = None,
    *,
    names: Sequence[str] | str = (),
    visited: Ids = (),
    force: bool = False,
    **options: Unpack[StackingOptions],
) -> "Bundle":
    """Write what the course wants handed in into `out`: notebooks, or a script.

    `names` are the study group, and `visited` the 4th user's known visits. `force` overwrites
    files that you have edited.
    """
    from podium.commands.bundle import bundle

    group = [name.strip() for entry in _listed(names) for name in entry.split(",") if name.strip()]
    return bundle(
        _folder(data), Options.of(**options), _optional(out), group, _listed(visited), force
    )


def recommend(
    data: Place,
    user: Ids | None = None,
    *,
    all: bool = False,
    liked: Ids = (),
    method: str | None = None,
    top: int = TOP,
    among: str | None = None,
    full_cosine: bool = False,
    explore: bool = False,
    task: str | None = None,
    test: Place | None = None,
    seed: int = 0,
    plugins: Plugins = (),
    features: Any = (),
    predictors: Any = (),
) -> Any:
    """List the `top` items for a user, each with its reason. `data` is a folder or a saved model.

    user, all: One user gives one list. Several, or `all`, give a result with `lists`.
    liked: Ids or names: the history of someone new.
    method: als, user-user, item-item, svd, content, popular, another retriever, or a predictor.
    among, full_cosine: In a matrix, the columns FIRST-LAST to choose from; and whether the cosines
        leave nothing out.
    explore: Favour less popular, less similar items.
    task, test, seed: As for `submit`.
    plugins, features, predictors: Your own, for `method` to name; or a saved model's.
    """
    from podium.commands.recommend import ManyRecommendations, Request, recommend

    users = [] if user is None else _listed(user)
    request = Request(users, all, _listed(liked), method, top, among, full_cosine, explore)
    own = {"plugins": plugins, "features": features, "predictors": predictors}
    options = Options.of(task=task, test=test, seed=seed, **own)
    lists = recommend(_folder(data), options, request)
    return ManyRecommendations(lists) if all or _is_several(user) else lists[0]


def similar(
    data: Place,
    business: int | str | None = None,
    top: int = TOP,
    *,
    item: int | str | None = None,
    task: str | None = None,
    seed: int = 0,
    plugins: Plugins = (),
) -> Any:
    """List the `top` items most like one, and name its cluster.

    `data` is a folder or a saved model, with any `plugins` that it was fitted with. Give an id or a
    name as `item` or, as Yelp calls it, `business`. `task` and `seed` are as for `submit`.
    """
    from podium.commands.similar import similar

    if len(wanted := [each for each in (business, item) if each is not None]) != 1:
        raise InputError("name one item, with --item or --business")
    return similar(_folder(data), Options.of(task=task, seed=seed, plugins=plugins), wanted[0], top)


def check(
    file: Place, data: Place, *, task: str | None = None, test: Place | None = None
) -> "Check":
    """Tell whether a `file`, from any tool, is in the exact format of the folder `data`."""
    from podium.commands.check import check

    return check(to_path(file), _folder(data), Options.of(task=task, test=test))


def score(
    file: Place,
    truth: Place,
    against: Place | None = None,
    *,
    task: str | None = None,
    metric: str | None = None,
) -> "Score":
    """Score any tool's `file` by a file or folder of answers, or compare it `against` another."""
    from podium.commands.score import score

    options = Options.of(task=task, metric=metric)
    return score(to_path(file), to_path(truth), options, _optional(against))


def blend(
    data: Place,
    files: Sequence[Place],
    weights: Sequence[float] | None = None,
    out: Place | None = None,
    *,
    task: str | None = None,
    test: Place | None = None,
    metric: str | None = None,
    workdir: Place = Options.workdir,
) -> "Blended":
    """Join finished submissions for the folder `data`, from any tools, into one."""
    from podium.commands.blend import blend

    options = Options.of(task=task, test=test, metric=metric, workdir=workdir)
    paths = [to_path(file) for file in _listed(files)]
    return blend(_folder(data), paths, weights, options, _optional(out))


def init(data: Place, *, task: str | None = None) -> "Described":
    """Write the folder's competition.toml, with everything that Podium infers from its files."""
    from podium.commands.init import init

    return init(_folder(data), Options(task))


def runs(*, workdir: Place = Options.workdir) -> "Runs":
    """List the earlier submissions in the work folder, with the settings in which they differ."""
    from podium.commands.runs import runs

    return runs(Options.of(workdir=workdir))


def write_sample(folder: Place, seed: int = 0, scale: float = 1.0) -> list[Path]:
    """Write generated data: a folder for each course, which are returned, `ratings` and `top-k`.

    Another `seed` gives other data, and a `scale` of 1 is 20,000 ratings.
    """
    from podium.sample import write_sample

    return write_sample(to_path(folder), seed, scale)


def _folder(data: Place) -> Path:
    if not isinstance(data, str | PathLike):
        raise InputError(
            f"this takes a folder, not a {type(data).__name__}; podium.fit takes frames"
        )
    return to_path(data)


def _optional(place: Place | None) -> Path | None:
    return None if place is None else to_path(place)


def _is_several(values: Any) -> bool:
    return isinstance(values, Iterable) and not isinstance(values, str)


def _listed(values: Any) -> list[str]:
    return [str(value) for value in values] if _is_several(values) else [str(values)]
