"""Runs a snapshot as a package of its own, so that it shares no module with anything else.

The plug-in's `import helper` imports `podium_plugin_<digest>.helper`. So a plug-in shadows nothing,
two may each have a `helper`, and a model keeps the code that it was loaded with.
"""

import builtins
import importlib
import importlib.util
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from podium.execution.own_code import Source
from podium.execution.snapshot import MAIN, Snapshot

PREFIX = "podium_plugin_"
NUMBA_DECORATORS = ("jit", "njit", "vectorize", "guvectorize")


@dataclass(eq=False)
class Importer:
    """Only while `recording` may a module be read from the disk, and join the snapshot."""

    package: str
    snapshot: Snapshot
    recording: bool = False

    def run(self) -> ModuleType:
        """Afresh, since a plug-in may read files as it loads."""
        others = (f for f in sys.meta_path if getattr(f, "package", None) != self.package)
        sys.meta_path[:] = [self, *others]
        for name in list(sys.modules):
            if name.partition(".")[0] == self.package:
                del sys.modules[name]
        return importlib.import_module(f"{self.package}.{MAIN}")

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package, _, inner = name.partition(".")
        if package != self.package:
            return None
        if not (source := self._source(inner) if inner else Source(None, b"", [])):
            return None
        if source.file is None:
            spec = ModuleSpec(name, None)
            spec.submodule_search_locations = source.folders
            return spec
        # The system loads a compiled extension, and only from the disk.
        compiled = source.file.endswith(tuple(EXTENSION_SUFFIXES))
        loader = None if compiled else _Loader(name, source, self)
        return importlib.util.spec_from_file_location(
            name, source.file, loader=loader, submodule_search_locations=source.folders
        )

    def import_statement(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        """The plug-in's `__import__`."""
        full = name if level else self._full_name(name)
        module = builtins.__import__(full, globals, locals, fromlist, level)
        if full != name and not fromlist:
            return sys.modules[f"{self.package}.{name.partition('.')[0]}"]
        return self._redirected(module)

    def _source(self, name: str) -> Source | None:
        if self.recording:
            return self.snapshot.take(name)
        if name not in self.snapshot.modules and self.snapshot.find(name):
            raise _unforeseen(name)
        return self.snapshot.modules.get(name)

    def _full_name(self, name: str, package: str | None = None) -> str:
        name = importlib.util.resolve_name(name, package)
        top = name.partition(".")[0]
        return (
            f"{self.package}.{name}" if not top.startswith(PREFIX) and self._source(top) else name
        )

    def _redirected(self, module: ModuleType) -> ModuleType:
        """The module, less any way round the snapshot: importlib does not call `__import__`."""
        own: dict[str, object]
        if module is importlib:
            own = {
                "import_module": lambda *a, **k: importlib.import_module(self._full_name(*a, **k)),
                "util": self._redirected(importlib.util),
            }
        elif module is importlib.util:
            own = {
                "find_spec": lambda *a, **k: importlib.util.find_spec(self._full_name(*a, **k)),
                "spec_from_file_location": self._spec_from_file,
            }
        elif module is sys.modules.get("numba"):
            own = {name: partial(_uncached, getattr(module, name)) for name in NUMBA_DECORATORS}
        else:
            return module
        stand_in = ModuleType(module.__name__)
        vars(stand_in).update(own, __getattr__=partial(getattr, module))
        return stand_in

    def _spec_from_file(self, name: str, location: str, **options: Any) -> ModuleSpec | None:
        file, modules = Path(location).resolve(), self.snapshot.modules
        source = next(
            (s for s in modules.values() if s.file and Path(s.file).resolve() == file), None
        )
        if source is None:
            if not self.recording:
                raise _unforeseen(str(location))
            source = Source(str(file), file.read_bytes())
            modules[os.path.relpath(file, self.snapshot.path.parent).replace(".", "_")] = source
        options["loader"] = _Loader(name, source, self)
        return importlib.util.spec_from_file_location(name, file, **options)


class _Loader(SourceFileLoader):
    """Never reads a .pyc file, which misses an edit of the same size in the same second."""

    def __init__(self, name: str, source: Source, importer: Importer) -> None:
        super().__init__(name, str(source.file))
        self.code, self.importer = source.code, importer

    def get_code(self, fullname: str | None) -> CodeType:
        return compile(self.code, self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        own = vars(builtins) | {"__import__": self.importer.import_statement}
        vars(module)["__builtins__"] = own
        super().exec_module(module)


def _uncached(decorator: Any, *arguments: Any, **options: Any) -> Any:
    """numba's cache misses edits to other files, and names a package that an edit renames."""
    return decorator(*arguments, **options | {"cache": False})


def _unforeseen(name: str) -> RuntimeError:
    """No ImportError, which the plug-in might catch and carry on without the module."""
    return RuntimeError(
        f"{name} was not found when the plug-in was loaded, so the cache would miss an edit to "
        "it; import it, and make any change to sys.path, at the top of the plug-in"
    )
