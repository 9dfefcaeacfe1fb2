"""The file of a saved model: a zip of JSON, NumPy and Arrow files."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from features.errors import InputError
from podium.competitions import named
from podium.execution.plugins import OBJECTS, Plugin, load_plugins
from podium.experiments.configuration import make_pipeline
from podium.options import Options
from podium.store.archive import is_storable, pack, unpack
from podium.store.files import write_whole
from solution.ratings.model import RatingModel
from solution.top_k.model import RankingModel

FORMAT = 1
VERSION = "podium-format"
MODELS: dict[str, Any] = {"ratings": RatingModel, "top-k": RankingModel}  # by kind


def write(path: Path, parts: Mapping[str, Any]) -> None:
    """`parts` are a model's fields. Its pipeline is stored by its names and settings."""
    fitted: RatingModel | RankingModel = parts["fitted"]
    pipeline = fitted.pipeline
    groups = [*named(parts["task"], parts["metric"]).builders, *pipeline.plugged_builders]
    stored = {
        **{name: value for name, value in vars(fitted).items() if name != "pipeline"},
        "members": {name: each for name, each in fitted.members.items() if is_storable(each)},
        "settings": pipeline.settings,
        "options": {
            "metric": pipeline.metric.name,
            "predictors": list(pipeline.predictors),
            "stacker": pipeline.stacker_name,
            "without": [group for group in groups if group not in pipeline.builders],
            "seed": pipeline.seed,
        },
    }
    plugins = [[source.name, digest] for source, digest in parts["plugins"].items()]
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo(VERSION), str(FORMAT))
        for name, member in pack({**parts, "fitted": stored, "plugins": plugins}).items():
            archive.writestr(zipfile.ZipInfo(name), member)
    write_whole(path, content.getvalue())


def read(path: Path, options: Options) -> dict[str, Any]:
    """A model's fields."""
    parts = _unpacked(path)
    plugins, stored = _same_plugins(path, parts["plugins"], load_plugins(options)), parts["fitted"]
    pipeline = make_pipeline(
        named(parts["task"], parts["metric"]), Options(**stored["options"]), plugins
    )
    fields = {name: value for name, value in stored.items() if name not in ("settings", "options")}
    fitted = MODELS[pipeline.kind.name](pipeline.configured(stored["settings"]), **fields)
    return parts | {"fitted": fitted, "plugins": {each.path: each.digest for each in plugins}}


def _unpacked(path: Path) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(path) as archive:
            if (found := int(archive.read(VERSION))) <= FORMAT:
                return unpack({name: archive.read(name) for name in archive.namelist()})
    except OSError as error:
        raise InputError.at(path, None, f"cannot be read: {error.strerror or error}") from error
    except Exception as error:  # Damage raises errors of many kinds.
        cause = "is not a model that Podium saved, or is damaged; for data, name its folder"
        raise InputError.at(path, None, cause) from error
    raise InputError.at(path, None, f"has format {found}; this Podium reads up to format {FORMAT}")


def _same_plugins(path: Path, wanted: list[list[str]], given: Sequence[Plugin]) -> list[Plugin]:
    """The stack learnt from what that very code gave, and would misread any other's answers."""
    named = {plugin.digest: plugin for plugin in given}
    for name, digest in wanted:
        if digest not in named:
            cause = f"was fitted with the plug-in {name}; name that file again, as it was then"
            if name == OBJECTS.name:
                cause = f"was fitted with your own {digest}; pass those to podium.load again"
            raise InputError.at(path, None, cause)
    if len(named) > len(wanted):
        raise InputError.at(
            path, None, "was fitted without a plug-in that is named; leave that out"
        )
    return [named[digest] for _, digest in wanted]
