"""The user's own feature builders and predictors, from Python files."""

import hashlib
import site
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, is_dataclass
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any

from features.errors import InputError
from features.read.files import read_text
from podium.own_packages import PACKAGES
from podium.store.files import file_digest


@dataclass(frozen=True)
class Plugin:
    """A file that defines `FEATURES`, `PREDICTORS` or both: dictionaries by name."""

    path: Path
    module: ModuleType
    digest: str
    builders: Mapping[str, Any]
    predictors: Mapping[str, Any]


def load_plugin(path: Path) -> Plugin:
    source = read_text(path)
    # A name of its own, since the file may well be called features.py.
    name = f"podium_plugin_{hashlib.sha256(source.encode()).hexdigest()[:16]}"
    spec = spec_from_loader(name, loader=None)
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    module.__file__ = str(path.resolve())
    with blaming_plugins([path]):
        exec(compile(source, module.__file__, "exec"), module.__dict__)

    builders, predictors = (getattr(module, table, {}) for table in ("FEATURES", "PREDICTORS"))
    if not (isinstance(builders, dict) and isinstance(predictors, dict) and builders | predictors):
        raise InputError.at(path, None, "must define FEATURES or PREDICTORS, a dictionary by name")
    for label, builder in builders.items():
        if not callable(builder):
            raise InputError.at(path, None, f"FEATURES[{label!r}] must be a function")
    for label, model in predictors.items():
        if isinstance(model, type) or not (is_dataclass(model) and hasattr(model, "fit")):
            cause = f"PREDICTORS[{label!r}] must be an instance of a dataclass with a fit method"
            raise InputError.at(path, None, cause)
    digest = hashlib.sha256(" ".join([name, *_user_modules()]).encode()).hexdigest()
    return Plugin(path, module, digest, builders, predictors)


@contextmanager
def blaming_plugins(paths: Sequence[Path]) -> Iterator[None]:
    """Report a failure in a plug-in like any other bad input: by file, line and cause."""
    files = {str(path.resolve()): path for path in paths}
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        places = [(at.filename, at.lineno) for at in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            places.append((str(error.filename), error.lineno))
        for file, line in reversed(places):
            if file in files:
                raise InputError.at(
                    files[file], line, f"{type(error).__name__}: {error}"
                ) from error
        raise


def _user_modules() -> list[str]:
    """Digests of the imported code that is not installed: a plug-in may depend on any of it."""
    installed = (sys.prefix, sys.base_prefix, site.getusersitepackages())
    files = {
        Path(file)
        for name, module in list(sys.modules.items())
        if name.split(".")[0] not in (*PACKAGES, "__main__")
        and not name.startswith("podium_plugin_")
        and (file := str(vars(module).get("__file__"))).endswith(".py")
        and not file.startswith(installed)
    }
    return sorted(file_digest(file) for file in files if file.is_file())
