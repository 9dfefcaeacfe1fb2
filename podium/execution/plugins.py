"""The user's own feature builders and predictors, from Python files and from objects."""

import hashlib
import importlib
import re
import secrets
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from threading import RLock
from types import ModuleType
from typing import Any

from features.errors import InputError
from features.read.text import read_text
from podium.execution.external import External
from podium.execution.importer import PREFIX, Importer
from podium.execution.own_code import Source
from podium.execution.snapshot import MAIN, Snapshot
from podium.options import Options
from podium.store.files import file_digest

OBJECTS = Path("<objects>")
_LOADING = RLock()


@dataclass(frozen=True)
class Plugin:
    """Feature builders and predictors by name: from a file's `snapshot`, objects or predictions.

    A saved model knows it again by its `digest`, and the cache by its `version`.
    """

    path: Path
    builders: Mapping[str, Any]
    predictors: Mapping[str, Any]
    digest: str
    version: str
    snapshot: Snapshot | None = None


def load_plugins(options: Options) -> list[Plugin]:
    plugins = [load_plugin(path) for path in options.plugins]
    if options.features or options.own_predictors:
        builders, predictors = options.features, options.own_predictors
        _require_usable(OBJECTS, builders, predictors)
        # A function can reach anything in a notebook, so its fits are never taken for current.
        names = ", ".join(sorted([*builders, *predictors]))
        plugins.append(Plugin(OBJECTS, builders, predictors, names, secrets.token_hex()))
    for path in options.external:
        digest, name = file_digest(path), path.name.split(".")[0]
        if any(name in plugin.predictors for plugin in plugins):
            name = f"{path.resolve().parent.name}/{name}"
        plugins.append(Plugin(path, {}, {name: External(path)}, digest, digest))
    return plugins


def load_plugin(path: Path) -> Plugin:
    file = path.resolve()
    main = Source(str(file), read_text(path))
    importlib.invalidate_caches()
    with _loading(path) as search_path:
        # A package is named after its code, but only running a plug-in shows where it looks for
        # modules. So the name is a forecast, and the plug-in runs again if that was wrong.
        forecast, snapshot = Snapshot(file, {MAIN: main}), Snapshot(file, {MAIN: main})
        forecast.complete()
        importer = Importer(_package(forecast), snapshot, recording=True)
        module = importer.run()
        snapshot.complete(entry for entry in sys.path if entry not in search_path)
        importer.recording = False
    if importer.package != _package(snapshot):
        return restore_plugin(path, snapshot)
    return _plugin(path, snapshot, module)


def restore_plugin(path: Path, snapshot: Snapshot) -> Plugin:
    """From its snapshot alone, as on a machine that does not have the files."""
    with _loading(path):
        return _plugin(path, snapshot, Importer(_package(snapshot), snapshot).run())


@contextmanager
def blaming_plugins(paths: Sequence[Path]) -> Iterator[None]:
    """Report a failure in a plug-in, or in a file that it imports, by file, line and cause."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        typed = {str(path.resolve()): path for path in paths}
        files = {
            source.file
            for finder in sys.meta_path
            if isinstance(finder, Importer) and str(finder.snapshot.path) in typed
            for source in finder.snapshot.modules.values()
        }
        places = [(at.filename, at.lineno) for at in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            places.append((str(error.filename), error.lineno))
        for file, line in reversed(places):
            if file in files:
                cause = re.sub(rf"{PREFIX}\w+\.", "", f"{type(error).__name__}: {error}")
                raise InputError.at(typed.get(file, Path(file)), line, cause) from error
        raise


@contextmanager
def _loading(path: Path) -> Iterator[list[str]]:
    """Undoes the plug-in's changes to sys.path, which would decide what the next one imports."""
    with _LOADING, blaming_plugins([path]):
        before = list(sys.path)
        sys.path.insert(0, str(path.resolve()))
        try:
            yield before
        finally:
            sys.path[:] = before


def _package(snapshot: Snapshot) -> str:
    return PREFIX + hashlib.sha256(bytes(snapshot.path) + snapshot.digest.encode()).hexdigest()[:16]


def _plugin(path: Path, snapshot: Snapshot, module: ModuleType) -> Plugin:
    builders, predictors = (getattr(module, table, {}) for table in ("FEATURES", "PREDICTORS"))
    if not (isinstance(builders, dict) and isinstance(predictors, dict) and builders | predictors):
        raise InputError.at(path, None, "must define FEATURES or PREDICTORS, a dictionary by name")
    _require_usable(path, builders, predictors)
    return Plugin(path, builders, predictors, snapshot.digest, snapshot.digest, snapshot)


def _require_usable(path: Path, builders: Mapping[str, Any], predictors: Mapping[str, Any]) -> None:
    for label, builder in builders.items():
        if not callable(builder):
            raise InputError.at(path, None, f"FEATURES[{label!r}] must be a function")
    for label, model in predictors.items():
        if isinstance(model, type) or not (is_dataclass(model) and hasattr(model, "fit")):
            cause = (
                f"PREDICTORS[{label!r}] must be an instance of a dataclass with a fit method, or a "
                "scikit-learn model inside podium.Estimator(...)"
            )
            raise InputError.at(path, None, cause)
