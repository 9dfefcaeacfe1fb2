"""The commands that keep a model, and those that list items."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from features.errors import InputError
from podium import api
from podium.cli.flags import FITTING, Folder, Json, Out, with_flags
from podium.cli.terminal import show
from podium.options import Options

Source = Annotated[Path, Argument(metavar="DATA", help="A competition's folder, or a saved model.")]
Top = Annotated[int, Option(metavar="K", help="How many to list.")]

app = Typer()


@app.command()
@with_flags(*FITTING)
def fit(data: Folder, out: Out = None, json: Json = False, **options: Any) -> None:
    """Fit a rating or top-k model, and save it."""
    from podium.commands.fit import fit_and_save

    show(fit_and_save(data.expanduser(), Options.of(progress=True, **options), out), json)


@app.command()
@with_flags("plugins", "workdir")
def predict(
    file: Annotated[Path, Argument(metavar="FILE", help="A saved model.")],
    pairs: Annotated[Path, Argument(metavar="PAIRS", help="A table of users and items.")],
    out: Out = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Write a saved model's predictions for some pairs."""
    from podium.commands.fit import predict

    show(predict(file, pairs, out, Options.of(**options)), json)


@app.command()
@with_flags("task", "test", "seed", "plugins")
def recommend(
    data: Source,
    user: Annotated[
        list[str] | None,
        Option(metavar="U", help="An id, or a row of the matrix, counted from 1. Can be repeated."),
    ] = None,
    everyone: Annotated[bool, Option("--all", help="List items for every user.")] = False,
    liked: Annotated[
        list[str] | None, Option(metavar="B,...", help="Ids or names, for someone with no history.")
    ] = None,
    method: Annotated[
        str | None,
        Option(
            metavar="M",
            help="als, user-user, item-item, svd, content, popular, another retriever, or a "
            "predictor. By default, als for a folder, and a saved model's own predictions.",
        ),
    ] = None,
    top: Top = api.TOP,
    among: Annotated[
        str | None, Option(metavar="FIRST-LAST", help="Erase these columns, and choose among them.")
    ] = None,
    full_cosine: Annotated[
        bool, Option("--full-cosine", help="Leave no column and no row out of the cosines.")
    ] = False,
    explore: Annotated[
        bool, Option("--explore", help="Favour less popular, less similar items.")
    ] = False,
    json: Json = False,
    **options: Any,
) -> None:
    """List items for a user, each with its reason."""
    result = api.recommend(
        data,
        user[0] if user and len(user) == 1 else user or None,
        all=everyone,
        liked=liked or (),
        method=method,
        top=top,
        among=among,
        full_cosine=full_cosine,
        explore=explore,
        **options,
    )
    show(result, json)


@app.command()
@with_flags("task", "seed", "plugins")
def similar(
    data: Source,
    item: Annotated[
        list[str],
        Option("--item", "--business", metavar="B", help="An id, a name, or a column from 1."),
    ],
    top: Top = api.TOP,
    json: Json = False,
    **options: Any,
) -> None:
    """List the items most like one, and name its cluster."""
    if len(item) > 1:
        raise InputError(f"similar takes one item at a time, and was given {len(item)}")
    show(api.similar(data, item[0], top, **options), json)
