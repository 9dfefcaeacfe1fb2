"""The flags that several commands share, each spelt once."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Argument, Option

from podium.options import HELP
from podium.signatures import spelt_out

Command = TypeVar("Command", bound=Callable[..., None])

Folder = Annotated[Path, Argument(metavar="DATA", help="The folder of competition files.")]
Out = Annotated[
    Path | None, Option(metavar="FILE", help="Where to write, if not in the work folder.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object, and nothing else.")]

# Each flag's type, its spelling if not the option's own name, and what stands for its value.
_FLAGS: dict[str, tuple[Any, tuple[str, ...], str | None]] = {
    "task": (str | None, (), None),
    "test": (Path | None, (), "FILE"),
    "metric": (str | None, (), None),
    "preset": (str, (), None),
    "predictors": (list[str], (), "A,B"),
    "stacker": (str | None, (), None),
    "without": (list[str], (), "GROUP"),
    "plugins": (list[Path], ("--plugin",), "FILE.py"),
    "external": (list[Path], (), "FILE"),
    "settings": (Path | None, (), "FILE.toml"),
    "profile_totals": (bool, (), None),
    "with_val": (bool, ("--with-val",), None),
    "seed": (int, (), None),
    "workdir": (Path, (), "DIR"),
    "cache": (bool, (), None),
    "jobs": (int | None, (), "N"),
    "scheduler": (str | None, (), "ADDRESS"),
}
STACKING = tuple(_FLAGS)
# Another tool's file answers only the folds and the test, so it cannot be tuned or kept.
FITTING = tuple(flag for flag in STACKING if flag != "external")


def with_flags(*names: str) -> Callable[[Command], Command]:
    """Show Typer these flags in place of the command's `**options`, which then receives them."""
    flags = {
        name: Annotated[kind, Option(*spelling, metavar=metavar, help=HELP[name])]
        for name, (kind, spelling, metavar) in _FLAGS.items()
        if name in names
    }

    def add(command: Command) -> Command:
        command.__signature__ = spelt_out(command, flags)  # type: ignore[attr-defined]
        command.__annotations__ |= flags
        return command

    return add
