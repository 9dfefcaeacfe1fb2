"""A plug-in's source and that of the user's modules that it can import, each read once."""

import ast
import hashlib
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import resolve_name
from pathlib import Path

from podium.execution.own_code import Source, find_module, find_top_level, is_installed

MAIN = "__plugin__"
# Code that mentions one of these, other than to import a literal name, may run any module.
DYNAMIC = {
    *("import_module", "__import__", "find_spec", "spec_from_file_location"),
    *("SourceFileLoader", "run_path", "exec"),
}


@dataclass
class Snapshot:
    """`modules` are by dotted name, and `libraries` are the installed packages that they import."""

    path: Path
    modules: dict[str, Source]
    libraries: set[str] = field(default_factory=set)

    @property
    def digest(self) -> str:
        code = sorted((name, source.code) for name, source in self.modules.items())
        return hashlib.sha256(ascii(code).encode()).hexdigest()

    def take(self, name: str) -> Source | None:
        """Add a module and its parents, if they are the user's own."""
        if name not in self.modules and (source := self.find(name)):
            self.modules[name] = source
        return self.modules.get(name)

    def find(self, name: str) -> Source | None:
        parent, _, child = name.rpartition(".")
        if parent:
            package = self.take(parent)
            return find_module(child, package.folders) if package and package.folders else None
        if name in self.libraries or is_installed(name):
            self.libraries.add(name)
            return None
        # While a plug-in loads, its file stands on the path where a script's folder would.
        beside = str(self.path.parent)
        folders = [beside if entry == str(self.path) else entry for entry in sys.path]
        return find_top_level(name, [*folders, beside])

    def complete(self, added: Iterable[str] = ()) -> None:
        """Add what has yet to be imported. `added` are folders that the plug-in put on the path."""
        # Not all of sys.path, which differs between a notebook and the command line.
        roots = [str(self.path.parent), *added, *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
        followed: set[str] = set()
        while waiting := self.modules.keys() - followed:
            followed |= waiting
            for name in sorted(waiting):
                source = self.modules[name]
                words = set(re.findall(r"\w+", str(source.code)))
                for imported in _imports(name, source):
                    if imported == "*":
                        self._take_all("", filter(None, roots), words)
                    elif not imported.endswith(".*"):
                        self.take(imported)
                    elif package := self.take(imported.removesuffix(".*")):
                        self._take_all(imported.removesuffix("*"), package.folders or (), words)

    def _take_all(self, prefix: str, folders: Iterable[str], words: set[str]) -> None:
        """A plain folder may hold anything, so it counts only if its name is among the `words`."""
        for folder in map(Path, folders):
            names = {file.stem for file in folder.glob("*.py")}
            names |= {file.parent.name for file in folder.glob("*/__init__.py")}
            names |= words & {entry.name for entry in folder.glob("*")}
            for name in sorted(names):
                if "." not in name and (source := self.take(prefix + name)) and source.folders:
                    self._take_all(f"{prefix}{name}.", source.folders, words)


def _imports(name: str, source: Source) -> Iterator[str]:
    """The names that a module may import, at any depth of its code. "*" stands for any name."""
    try:
        tree = ast.parse(source.code, source.file or name)
    except (SyntaxError, ValueError):  # It is reported if the module is ever imported.
        return
    package = name if source.folders is not None else name.rpartition(".")[0]
    literal: set[ast.AST] = set()
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module, names, level):
                with suppress(ImportError):
                    # Under a root, as when it runs, so that `from . import helper` resolves.
                    dots = "." * level or f"{MAIN}."
                    base = resolve_name(dots + (module or ""), f"{MAIN}.{package}".rstrip("."))
                    yield from (f"{base}.{alias.name}".partition(".")[2] for alias in names)
            case ast.Call(
                ast.Name("import_module" | "find_spec")
                | ast.Attribute(attr="import_module" | "find_spec") as function,
                [ast.Constant(str(imported))],
            ) if not imported.startswith("."):
                literal.add(function)
                yield imported
            case ast.Name(word) | ast.Attribute(attr=word) | ast.alias(word, str()):
                if word in DYNAMIC and node not in literal:
                    yield from ("*", f"{package}.*") if package else ("*",)
