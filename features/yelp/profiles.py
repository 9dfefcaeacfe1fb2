"""What the side tables share: strangers are dropped early, and a profile counts once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Final

import polars as pl

from features.errors import InputError
from features.folder.roles import is_index
from features.ids import Ids, no_match
from features.read.cells import convert
from features.read.header import column_key
from features.read.lines import LINE, blame, place_of
from features.read.table import TableFile, read_blocks
from features.sides import own_name
from features.yelp.fields import ID_IN_FILES
from features.yelp.flat import Keys, as_object, dotted
from features.yelp.values import ID

FINGERPRINT: Final = "fingerprint"


def spread(ids: Ids, profiles: pl.DataFrame | None, schema: dict[str, Any]) -> pl.DataFrame:
    """One row for each code, with or without a profile."""
    table = ids.table(profiles)
    return table.match_to_schema(schema, missing_columns="insert", extra_columns="ignore")


def columns_of(path: Path, ids: Ids) -> list[str]:
    """All but the id. Of JSON, those that its top names."""
    key = ID_IN_FILES[ids.side]
    named = TableFile.open(path, [key]).columns
    return [name for name in named if column_key(name) != column_key(key) and not is_index(name)]


def coded_rows(path: Path, sides: Sequence[Ids], columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Blocks of the rows in which any id is the task's, with codes in place of the ids."""
    keys = [ID_IN_FILES[ids.side] for ids in sides]
    for block in read_blocks(path, keys, columns):
        rows = convert(path, block, dict.fromkeys(keys, ID), required=keys)
        codes = pl.DataFrame(ids.find(rows[key]) for ids, key in zip(sides, keys, strict=True))
        coded = codes.hstack(rows.drop(keys).rename(own_name))
        yield coded.filter(pl.any_horizontal(pl.col(codes.columns).is_not_null()))


def known_rows(
    path: Path, ids: Ids, columns: Sequence[str], nested: Mapping[str, Keys] | None = None
) -> Iterator[pl.DataFrame]:
    """Blocks of the rows about the task's own ids, with a code and a fingerprint for the id.

    A column may be `nested` from several, and may have its table's name before its own.
    """
    key, named = ID_IN_FILES[ids.side], columns_of(path, ids)
    nested = nested or {name: keys for name in columns if (keys := dotted(name, named))}
    prefixed = {name: f"{key.removesuffix('id')}{name}" for name in columns}
    stand_ins = {name: pl.col(other) for name, other in prefixed.items() if other in named}
    stand_ins |= {name: as_object(keys) for name, keys in nested.items()}
    others = sorted({name for cell in stand_ins.values() for name in cell.meta.root_names()})
    for rows in coded_rows(path, [ids], [*columns, *others]):
        known = rows.with_columns(pl.coalesce(name, cell) for name, cell in stand_ins.items())
        yield known.drop(others).with_columns(pl.struct(columns).hash().alias(FINGERPRINT))


def require_profiles(path: Path, ids: Ids, rows: pl.DataFrame) -> None:
    """A file that describes nobody would cost score without a word."""
    key = ID_IN_FILES[ids.side]
    if rows.is_empty() and len(ids):
        stated = next(read_blocks(path, [key]))[key]
        cause = (
            no_match(key.removesuffix("_id"), stated[0], ids.ids[0])
            if len(stated)
            else "has no rows"
        )
        raise InputError.at(path, None, f"{cause}. Mend it, or move it away")
    if len(rows) and not any(column.count() for column in rows.drop(LINE, ids.side)):
        found = ", ".join(columns_of(path, ids)) or "only ids"
        raise InputError.at(
            path, None, f"has no value in any field that Yelp's has; it has {found}"
        )


def without_repeats(path: Path, ids: Ids, blocks: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """One row for each id. A repeat that says something else is an error."""
    code = ids.side
    rows = pl.concat(blocks)
    if rows[code].n_unique() < rows.height:
        rows = rows.unique([code, FINGERPRINT], keep="first", maintain_order=True)
        conflicts = rows.filter(~pl.col(code).is_first_distinct())
        if not conflicts.is_empty():
            line, repeated = conflicts.select(LINE, code).row(0)
            earlier = rows.filter(pl.col(code) == repeated)[LINE][0]
            name = f"{ID_IN_FILES[code].removesuffix('_id')} {ids.ids[repeated]}"
            file, place = place_of(path, earlier)
            cause = (
                f"{name} is on {place}{f' of {file.name}' * (file != path)} too, with other values"
            )
            raise blame(path, line, cause)
    return rows.drop(FINGERPRINT)
