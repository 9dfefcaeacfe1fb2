"""A competition's tables from data frames, by the rules that files are read by."""

from dataclasses import replace
from typing import Any

import polars as pl
import polars.selectors as cs

from features.errors import InputError
from features.folder.ids import id_type
from features.folder.native import Frame
from features.folder.roles import NOUNS, Columns, is_index
from features.folder.side_columns import side_table
from features.folder.sides import profiles
from features.folder.summary import counted, side_sentence, unrated_mark, unused
from features.folder.values import COLUMNS, interactions
from features.ids import distinct_ids
from features.read import table
from features.read.lines import Blame
from features.read.parquet import as_text
from features.tables import Names, SideTable, Tables


def from_frames(
    ratings: Any,
    *,
    user: str | None = None,
    item: str | None = None,
    rating: str | None = None,
    time: str | None = None,
    users: Any = None,
    items: Any = None,
    unlabelled: Any = None,
    top_k: bool = False,
) -> Tables:
    """Frames of Polars, pandas or any library that Narwhals takes. `time=""` leaves dates out.

    For `top_k`, or without ratings, only the users of `unlabelled` are read.
    """
    frame = Frame(ratings, "ratings")
    columns = Columns("ratings", frame.names, "name it with {role}=")
    given = zip(COLUMNS, (user, item, rating, time), strict=True)
    roles = columns.roles(COLUMNS, {r: str(name) for r, name in given if name is not None}, {}, {})
    columns.require_pair(roles)
    top_k = top_k or "rating" not in roles.columns
    cells = frame.select(roles.used)
    if cells.is_empty():
        raise InputError("ratings: has no rows")
    if len(cells) > table.MAX_ROWS:
        raise table.too_long("ratings")
    train = interactions(cells, roles, _blame("ratings"))
    rest = [name for name in frame.names if name not in roles.used and not is_index(name)]
    noun = "interactions" if top_k else "ratings"
    summary = [f"{noun}: {counted(train, f'training {noun}')}{unused(rest)}."]
    summary += [] if top_k else unrated_mark(train[COLUMNS["rating"]])

    named = roles.columns
    names = Names(named["user"], named["item"], named.get("rating", ""), named.get("time"))
    test = None
    if unlabelled is not None:
        test = (_users_from_frame if top_k else pairs_from_frame)(unlabelled, names, "unlabelled")
        summary.append(f"unlabelled: {counted(test, 'test rows')}.")
    sides, id_types = {}, {}
    known = {role: distinct_ids(role, [train, test]) for role in NOUNS}
    for role, side in (("user", users), ("item", items)):
        id_types[role] = id_type(known[role]) if cells[named[role]].dtype.is_numeric() else "text"
        if side is not None:
            sides[role], said = _side(side, role, named[role], known[role])
            summary.append(said)
    names = replace(names, id_types=id_types)
    return Tables(
        train, None, test, sides.get("user"), sides.get("item"), names, None, summary, known
    )


def pairs_from_frame(frame: Any, names: Names, place: str = "pairs") -> pl.DataFrame:
    """`user_id`, `item_id`, and `time` if the frame and the training rows have one."""
    given = Frame(frame, place)
    columns = Columns(place, given.names, f"name the ids {names.user} and {names.item}")
    roles = columns.roles(
        [*NOUNS, *(["time"] if names.time else [])], {}, names.columns, names.split
    )
    columns.require_pair(roles)
    return interactions(given.select(roles.used), roles, _blame(place))


def _users_from_frame(frame: Any, names: Names, place: str) -> pl.DataFrame:
    given = Frame(frame, place)
    columns = Columns(place, given.names, f"name it {names.user}")
    roles = columns.roles(["user"], {}, names.columns, {})
    columns.require(roles, ["user"])
    return interactions(given.select(roles.used), roles, _blame(place)).unique(maintain_order=True)


def _side(frame: Any, role: str, like: str, known: pl.Series) -> tuple[SideTable, str]:
    place = f"{role}s"
    given = Frame(frame, place)
    columns = Columns(place, given.names, f"name it {like}")
    found = [columns.find(role, None, like)] if columns.has(role, like) else []
    column = next(iter([*found, *columns.named("id"), *columns.named("index")]), None)
    if column is None:
        raise columns.fault(role, f"has no {role} id column")
    cells = given.select(given.names).with_columns(cs.duration().dt.total_seconds())
    kept = {
        n: t for n, t in cells.schema.items() if n != column and t not in (pl.Object, pl.Binary)
    }
    text = cells.select(as_text(pl.col(name), dtype).alias(name) for name, dtype in kept.items())
    rows = profiles(text, cells[column], role, _blame(place))
    if rows is None:
        raise InputError(f"{place}: has many rows for each {role}, but must have one")
    side = side_table(rows)
    others = [name for name in given.names if name != column and not is_index(name)]
    return side, side_sentence(place, role, rows[COLUMNS[role]], others, side, known)


def _blame(place: str) -> Blame:
    return lambda row, cause: InputError(f"{place}, row {row} (counting from 0): {cause}")
