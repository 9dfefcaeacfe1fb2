"""Read the tables that describe users or items, and join them into one."""

from collections.abc import Sequence
from itertools import chain

import polars as pl

from features.errors import InputError
from features.folder.settings import TOML
from features.folder.side_columns import side_table
from features.folder.source import Source
from features.folder.summary import side_sentence
from features.folder.values import COLUMNS, ID
from features.ids import no_match
from features.read.cells import checked
from features.read.lines import LINE, Blame, by_line
from features.read.parquet import as_text
from features.tables import SideTable

# With more rows than this to an id, a table lists events or links, and is not one of profiles.
MAX_ROWS_AN_ID = 1.5
_SUMS = r"(?i)^((grand )?totals?|sum|average):?$"


def read_side(
    sources: Sequence[Source], role: str, known: pl.Series
) -> tuple[SideTable | None, list[str]]:
    """The table, and a sentence for each file. `known` are the ids that the competition has."""
    key, parts, summary = COLUMNS[role], {}, []
    for source in sources:
        try:
            rows = _read_profiles(source, role)
        except InputError as error:
            raise with_remedy(error, role) from error
        if rows is None:
            summary.append(f"{source.path.name}: passed over, as it has many rows for each {role}.")
        elif not rows[key].is_in(known.implode()).any():
            cause = no_match(role, rows[key][0], known.sort()[0]) if len(rows) else "has no rows"
            raise with_remedy(InputError.at(source.path, None, cause), role)
        else:
            # A spreadsheet's last row of sums would be an outlier, and an item to recommend.
            is_sum = rows[key].str.contains(_SUMS) & ~rows[key].is_in(known.implode())
            parts[source.path.name] = rows.filter(~is_sum)
            summary += [
                f"{source.path.name}: the row {n} is no {role}." for n in rows[key].filter(is_sum)
            ]
    if not parts:
        return None, summary
    # Files with the same columns are parts of one table. The others add columns to it.
    stacks: dict[tuple[str, ...], list[str]] = {}
    for name, rows in parts.items():
        stacks.setdefault(tuple(rows.columns), []).append(name)
    joined = pl.concat(rows.select(key) for rows in parts.values()).unique(maintain_order=True)
    columns: dict[str, list[str]] = {}
    for names in stacks.values():
        rows = pl.concat(parts[name] for name in names).unique()
        if len(twice := rows[key].filter(rows[key].is_duplicated())):
            cause = f"give other values for {role} {twice.sort()[0]}; set `file` under [{role}s]"
            raise InputError(f"{' and '.join(names)} {cause} in {TOML}")
        width = joined.width
        joined = joined.join(rows, key, "left", suffix=f" ({names[0]})", maintain_order="left")
        columns |= dict.fromkeys(names, joined.columns[width:])
    table = side_table(joined)
    lines = [
        side_sentence(n, role, rows[key], columns[n], table, known) for n, rows in parts.items()
    ]
    return table, [*lines, *summary]


def with_remedy(error: InputError, role: str) -> InputError:
    """A competition can do without a side table, and its owner may not be able to mend one."""
    return InputError(
        f"{error}. Under [{role}s] in {TOML}, `header` names the columns of a file without one, "
        "and `file = []` does without the table"
    )


def profiles(text: pl.DataFrame, ids: pl.Series, role: str, blame: Blame) -> pl.DataFrame | None:
    """One row for each id. A long table of one column gives lists, and a wider one None."""
    key = COLUMNS[role]
    rows = checked({key: (ids, ID)}, blame).hstack(text.drop(key, strict=False))
    is_new = rows.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    distinct = rows.filter(is_new)
    if _is_long(distinct[key]):
        distinct = _telling(distinct, key)
        if distinct.width != 2:
            return None
        lists = distinct.group_by(key, maintain_order=True).agg(pl.last().drop_nulls())
        return lists.select(key, as_text(pl.last(), lists.dtypes[1]).alias(lists.columns[1]))
    conflicts = (is_new & ~rows[key].is_first_distinct()).arg_true()
    if len(conflicts):
        row = conflicts[0]
        raise blame(row, f"{role} {rows[key][row]} has an earlier row too, with other values")
    return distinct


def _read_profiles(source: Source, role: str) -> pl.DataFrame | None:
    file, column = source.file.with_late_keys(), source.roles.columns[role]
    blocks = file.blocks(file.columns)
    first = next(blocks)
    # Spares reading the millions of rows that such a table may have.
    top = first.drop(LINE).unique()
    if _is_long(top[column]) and _telling(top, column).width > 2:
        return None
    rows = pl.concat(chain([first], blocks), rechunk=True)
    return profiles(rows.drop(LINE, column), rows[column], role, by_line(source.path, rows))


def _telling(rows: pl.DataFrame, key: str) -> pl.DataFrame:
    """Less any third column that never varies, such as a trust table's weight of 1."""
    alike = [column.name for column in rows if column.name != key and column.n_unique() == 1]
    return rows.drop(alike) if rows.width > 2 else rows


def _is_long(ids: pl.Series) -> bool:
    return len(ids) > MAX_ROWS_AN_ID * ids.n_unique()
