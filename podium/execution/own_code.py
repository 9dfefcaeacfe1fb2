"""Tells the user's own modules from installed ones, and finds them without importing them."""

import sys
import sysconfig
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from podium.own_packages import PACKAGES


@dataclass(frozen=True)
class Source:
    """A package has `folders`, and a namespace package has no `file`."""

    file: str | None
    code: str | bytes
    folders: list[str] | None = None


def is_installed(name: str) -> bool:
    if name in sys.stdlib_module_names or name in (*PACKAGES, "__main__"):
        return True
    folders = [entry for entry in sys.path if _holds_libraries(Path(entry))]
    return PathFinder.find_spec(name, folders) is not None


def find_top_level(name: str, folders: Iterable[str]) -> Source | None:
    if source := find_module(name, [f for f in folders if not _holds_libraries(Path(f))]):
        return source
    # `pip install -e` may serve the user's project through a finder of its own.
    for finder in sys.meta_path:
        spec = finder.find_spec(name, None) if finder is not PathFinder else None
        if spec and spec.has_location and not _holds_libraries(Path(str(spec.origin)).parent):
            return _read(spec)
    return None


def find_module(name: str, folders: Iterable[str]) -> Source | None:
    spec = PathFinder.find_spec(name, [str(Path(folder).resolve()) for folder in folders])
    return _read(spec) if spec else None


def _read(spec: ModuleSpec) -> Source:
    folders = spec.submodule_search_locations
    code = spec.loader.get_data(spec.origin) if spec.origin else b""  # type: ignore[union-attr]
    return Source(spec.origin, code, None if folders is None else list(folders))


def _holds_libraries(folder: Path) -> bool:
    """Not judged by sys.prefix: that may be /usr, with the user's project in /usr/src."""
    return (
        folder.is_relative_to(sysconfig.get_path("stdlib"))
        or not {"site-packages", "dist-packages"}.isdisjoint(folder.parts)
        or any(folder.glob("*.dist-info"))
    )
