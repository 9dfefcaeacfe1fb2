"""The commands that print top lists."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, Typer

from podium import api
from podium.cli.flags import Folder, Json, with_flags
from podium.cli.terminal import say, say_json, say_table

if TYPE_CHECKING:
    from podium.commands.recommend import Suggestion

Top = Annotated[int, Option(metavar="K", help="How many to list.")]

app = Typer()


@app.command()
@with_flags("task", "test", "seed")
def recommend(
    data: Folder,
    user: Annotated[
        str | None, Option(metavar="U", help="An id, or a row of the matrix, counted from 1.")
    ] = None,
    liked: Annotated[
        list[str] | None, Option(metavar="B,...", help="Ids or names, for someone with no history.")
    ] = None,
    method: Annotated[
        str | None,
        Option(
            metavar="M",
            help="als (default), user-user, item-item, svd, content, popular, or a predictor.",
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
        bool, Option("--explore", help="Favour less popular, less similar businesses.")
    ] = False,
    json: Json = False,
    **options: Any,
) -> None:
    """List businesses for a user, each with its reason."""
    result = api.recommend(
        data,
        user,
        liked=liked or (),
        method=method,
        top=top,
        among=among,
        full_cosine=full_cosine,
        explore=explore,
        **options,
    )
    if json:
        say_json(result)
        return
    whom = "someone new" if result.user is None else f"user {result.user}"
    say(f"For {whom}, by {result.method}:")
    _say_list(result.recommendations, result.notes)


@app.command()
@with_flags("task", "seed")
def similar(
    data: Folder,
    business: Annotated[
        str, Option(metavar="B", help="An id, a name, or a column of the matrix, counted from 1.")
    ],
    top: Top = api.TOP,
    json: Json = False,
    **options: Any,
) -> None:
    """List the businesses most like one, and name its cluster."""
    result = api.similar(data, business, top, **options)
    if json:
        say_json(result)
        return
    say(f"Like {result.name!r} ({result.business}), by {result.space}:")
    _say_list(result.similar, result.notes)
    if cluster := result.cluster:
        say(f"Its cluster: {cluster.name!r}, with {cluster.size:,} of the businesses.")


def _say_list(suggestions: list["Suggestion"], notes: list[str]) -> None:
    rows = [(s.business, s.name, f"{s.score:.6f}", s.reason) for s in suggestions]
    say_table(["Business", "Name", "Score", "Reason"], rows)
    say(*notes)
