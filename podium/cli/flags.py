"""The flags that several commands share, each spelt once."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Argument, Option

from podium.options import Options

Command = TypeVar("Command", bound=Callable[..., None])

Folder = Annotated[Path, Argument(metavar="DATA", help="The folder of competition files.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object, and nothing else.")]

FLAGS: dict[str, Any] = {
    "task": Annotated[
        str | None, Option(help="visits, stars or last-review, if the folder holds several.")
    ],
    "test": Annotated[Path | None, Option(help="The test file, if not the folder's own.")],
    "metric": Annotated[
        str | None,
        Option(help="visits: mean-f1, f1, user-f1. last-review: rmse, coverage, coverage-dense."),
    ],
    "preset": Annotated[str, Option(help="fast or full.")],
    "predictors": Annotated[
        list[str], Option(metavar="A,B", help="The predictors to stack, in place of the preset's.")
    ],
    "stacker": Annotated[
        str | None, Option(help="visits: blend, vote, switch. Ratings: xgboost, blend, switch.")
    ],
    "without": Annotated[list[str], Option(metavar="GROUP", help="Drop a feature group.")],
    "plugins": Annotated[
        list[Path], Option("--plugin", metavar="FILE.py", help="Your own features and predictors.")
    ],
    "settings": Annotated[
        Path | None, Option(metavar="FILE.toml", help="Use these settings, not the tuned ones.")
    ],
    "profile_totals": Annotated[bool, Option(help="stars: use the profiles' averages and counts.")],
    "with_val": Annotated[
        bool, Option("--with-val", help="stars: after scoring, train on yelp_val.csv too.")
    ],
    "seed": Annotated[int, Option(help="Seeds the folds and the models.")],
    "workdir": Annotated[Path, Option(help="Where runs, studies and caches go.")],
    "cache": Annotated[bool, Option(help="Reuse and keep fits.")],
    "scheduler": Annotated[
        str | None, Option(metavar="ADDRESS", help="Send the fits to this Dask scheduler.")
    ],
}
FITTING = tuple(FLAGS)


def with_flags(*names: str) -> Callable[[Command], Command]:
    """Show Typer these flags in place of the command's `**options`, which then receives them."""
    defaults = {field.name: field.default for field in fields(Options)}

    def add(command: Command) -> Command:
        *own, _ = inspect.signature(command).parameters.values()
        shared = [
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=defaults[name], annotation=FLAGS[name]
            )
            for name in names
        ]
        command.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
        command.__annotations__ |= {name: FLAGS[name] for name in names}
        return command

    return add
