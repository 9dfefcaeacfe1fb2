"""The commands. Each calls the function of the same name in the Python API, and prints."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from features.errors import InputError
from podium import api
from podium.cli import models
from podium.cli.flags import FITTING, STACKING, Folder, Json, Out, with_flags
from podium.cli.terminal import complain, show

FAILED_CHECK, BAD_INPUT, INTERRUPTED = 1, 2, 130

File = Annotated[Path, Argument(metavar="FILE", help="A submission, from any tool.")]

app = typer.Typer(
    help="Leaderboard files for recommendation competitions, with an honest estimate.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(models.app)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("podium", version("podium"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None: ...


@app.command()
@with_flags(*STACKING)
def submit(data: Folder, out: Out = None, json: Json = False, **options: Any) -> None:
    """Write the file to hand in, and estimate its score."""
    show(api.submit(data, out, progress=True, **options), json)


@app.command()
@with_flags(*STACKING)
def validate(
    data: Folder,
    export: Annotated[
        Path | None, Option(metavar="DIR", help="Write folds, features and predictions as Parquet.")
    ] = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Score each predictor and the stack."""
    show(api.validate(data, export, progress=True, **options), json)


@app.command()
@with_flags(*(flag for flag in FITTING if flag != "with_val"))
def tune(
    data: Folder,
    trials: Annotated[
        int | None, Option(help="Trials in all, earlier runs' included. Without --minutes: 30.")
    ] = None,
    minutes: Annotated[float | None, Option(help="Start no trial after this long.")] = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Search for better settings. Stop it any time; it carries on."""
    show(api.tune(data, trials, minutes, progress=True, **options), json)


@app.command()
@with_flags(*STACKING)
def report(data: Folder, out: Out = None, json: Json = False, **options: Any) -> None:
    """Write an HTML report on where the models win and fail."""
    show(api.report(data, out, progress=True, **options), json)


@app.command()
@with_flags(*STACKING)
def bundle(
    data: Folder,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to write, if not in the work folder.")
    ] = None,
    names: Annotated[list[str] | None, Option(metavar="A,B", help="The study group.")] = None,
    visited: Annotated[
        list[str] | None,
        Option(metavar="B,...", help="The 4th user's known visits, to mark among the answers."),
    ] = None,
    force: Annotated[bool, Option("--force", help="Overwrite files that you have edited.")] = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Write the course's notebooks, or its script."""
    result = api.bundle(
        data, out, names=names or (), visited=visited or (), force=force, progress=True, **options
    )
    show(result, json)


@app.command()
@with_flags("task", "test")
def check(file: File, data: Folder, json: Json = False, **options: Any) -> None:
    """Tell whether a file is in the exact format."""
    result = api.check(file, data, **options)
    show(result, json)
    if not result.ok:
        raise typer.Exit(FAILED_CHECK)


@app.command()
@with_flags("task", "metric")
def score(
    file: File,
    truth: Annotated[
        Path, Argument(metavar="TRUTH", help="A file of answers, or a data folder that holds them.")
    ],
    against: Annotated[Path | None, Option(help="Another submission, to compare with.")] = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Score a file, or compare two."""
    result = api.score(file, truth, against, **options)
    show(result, json)
    if not result.ok:
        raise typer.Exit(FAILED_CHECK)


@app.command()
@with_flags("task", "test", "metric", "workdir")
def blend(
    data: Folder,
    files: Annotated[list[str], Argument(metavar="FILE FILE...", help="Finished submissions.")],
    weights: Annotated[
        list[str] | None, Option(metavar="W W...", help="One for each file; equal by default.")
    ] = None,
    out: Out = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Join submissions: a mean of ratings, a vote of visits, a rank fusion of lists."""
    # A flag takes one word, so the other weights arrive among the files.
    more = [word for word in files if weights and re.fullmatch(r"[\d.,]+", word)]
    words = ",".join([*(weights or ()), *more]).replace(",", " ").split()
    try:
        numbers = [float(word) for word in words] if weights else None
    except ValueError:
        raise InputError(f"the weights must be numbers, and are {', '.join(words)}") from None
    named = [file for file in files if file not in more]
    show(api.blend(data, named, numbers, out, **options), json)


@app.command()
@with_flags("task")
def init(data: Folder, json: Json = False, **options: Any) -> None:
    """Write competition.toml, with all that is inferred from the folder."""
    show(api.init(data, **options), json)


@app.command()
@with_flags("workdir")
def runs(json: Json = False, **options: Any) -> None:
    """List the earlier submissions."""
    show(api.runs(**options), json)


@app.command()
def sample(
    folder: Annotated[Path, Argument(metavar="DIR", help="Gets one folder for each task.")],
    seed: Annotated[int, Option(help="Another seed gives other data.")] = 0,
    scale: Annotated[float, Option(help="1 is 20,000 ratings.")] = 1.0,
    json: Json = False,
) -> None:
    """Write generated sample data."""
    from podium.sample import Sample

    show(Sample.beside(api.write_sample(folder, seed, scale)), json)


def main() -> None:
    try:
        app(prog_name="podium")
    except InputError as error:
        complain(error)
        leave(BAD_INPUT)
    except MemoryError:
        complain("there is not enough memory; try --jobs 1, or --preset fast")
        leave(BAD_INPUT)
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            complain("interrupted; earlier files are whole, and finished fits and trials are kept")
            leave(INTERRUPTED)
        raise


def leave(status: int) -> None:
    """At once: an ordinary exit would wait for the fits that are still running in threads."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
