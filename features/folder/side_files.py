"""Find the files that describe users and items."""

from collections.abc import Mapping
from pathlib import Path

from features.errors import InputError
from features.folder.listing import SIDES, Listing, sides_named
from features.folder.roles import words
from features.folder.settings import TOML, Section, Settings
from features.folder.sides import with_remedy
from features.folder.source import Source


def find_sides(
    listing: Listing, settings: Settings, like: Mapping[str, str]
) -> dict[str, list[Source]]:
    """The files of `users` and of `items`. The other unnamed files are passed over."""
    sides: dict[str, list[Source]] = {table: [] for table in SIDES}
    for table, role in SIDES.items():
        for path in listing.tables[table]:
            source = Source.open(path, settings.sections[table], table, list(like.values()))
            if (column := _id_column(source, role, like, is_named=True)) is None:
                raise source.columns.fault(role, f"has no {role} column by any usual name")
            sides[table].append(source.with_id(role, column))
    for path in listing.unnamed:
        try:
            table, source = _side_of(path, settings, like)
        except _PassOverError as reason:
            listing.passed_over[path] = str(reason)
        else:
            sides[table].append(source)
    return sides


class _PassOverError(Exception):
    """Why a file is no side table."""


def _side_of(path: Path, settings: Settings, like: Mapping[str, str]) -> tuple[str, Source]:
    named = sides_named(path)
    reason = "it has no user or item id column"
    if len(named) == 1:
        reason += f"; to have it read, set `{SIDES[named[0]]}` or `header` under [{named[0]}]"
    for table in sorted(SIDES, key=lambda table: table not in named):
        role, section, is_named = SIDES[table], settings.sections[table], named == [table]
        # Names for a headerless file would make a side table of any file.
        if section.file is not None or (section.header and not is_named):
            section = Section()
        try:
            source = Source.open(path, section, table, list(like.values()))
        except InputError as error:
            if is_named:
                raise with_remedy(error, role) from error
            reason = f"it is no readable table ({str(error).removeprefix(str(path))[2:]})"
            continue
        has_both = all(source.columns.has(each, like.get(each)) for each in SIDES.values())
        # A recipe may name its author, but then the file is called just `recipes`.
        if has_both and not (is_named and len(words(path.name.split(".")[0])) == 1):
            raise _PassOverError("it has both user and item ids, and is not named as a table")
        if column := _id_column(source, role, like, is_named):
            if settings.sections[table].file is not None:
                raise _PassOverError(f"{TOML} sets `file` under [{table}]")
            return table, source.with_id(role, column)
    raise _PassOverError(reason)


def _id_column(source: Source, role: str, like: Mapping[str, str], is_named: bool) -> str | None:
    columns, stated = source.columns, source.section.stated.get(role)
    if stated and (is_named or columns.named(stated)):
        return columns.find(role, stated)
    if is_named and columns.named("id") and not columns.has(role, like.get(role)):
        return columns.named("id")[0]
    return columns.find(role, None, like.get(role))
