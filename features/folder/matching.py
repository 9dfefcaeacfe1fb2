"""Match the sample's rows with the test table's."""

from collections.abc import Iterator, Sequence

import polars as pl

from features.columns import ID_PAIR, ITEM_ID, USER_ID
from features.errors import InputError
from features.folder.roles import is_index
from features.folder.settings import TOML
from features.folder.source import Source
from features.folder.values import id_text
from features.read.lines import LINE, blame, quoted


def positions(wanted: pl.DataFrame, given: pl.DataFrame) -> pl.Series:
    """For each wanted row, the position of an equal row among those given, or null.

    The nth of a repeated row gets the nth given, and the last one given stands for the rest.
    """
    keys = [str(at) for at in range(wanted.width)]
    wanted, given = (pl.DataFrame(dict(zip(keys, t, strict=True))) for t in (wanted, given))
    if wanted.equals(given):
        return pl.int_range(len(given), dtype=pl.UInt32, eager=True)
    if not given.is_duplicated().any():
        return wanted.join(given.with_row_index(), keys, "left", maintain_order="left")["index"]
    nth = pl.int_range(pl.len()).over(keys).alias("nth")
    wanted, given = wanted.with_columns(nth), given.with_columns(nth).with_row_index()
    return wanted.join_asof(given, on="nth", by=keys, check_sortedness=False)["index"]


def read_ids(sources: Sequence[Source], columns: Sequence[str]) -> pl.DataFrame:
    """These columns of a table's files, as ids."""
    parts = [source.cells(columns).drop(LINE) for source in sources]
    return pl.DataFrame([id_text(column) for column in pl.concat(parts)])


def sample_order(sample: Source, tests: Sequence[Source], rows: pl.DataFrame) -> pl.Series:
    """The position among the test's `rows` of each of the sample's rows."""
    columns = tests[0].columns
    shared = {
        name: same[0]
        for name in sample.columns.names
        if (same := columns.named(name)) and all(same[0] in t.columns.names for t in tests)
    }
    shared = {name: same for name, same in shared.items() if not is_index(name)} or shared
    if sample.roles.has_pair and tests[0].roles.has_pair:
        wanted, given = sample.read().select(ID_PAIR), rows.select(ID_PAIR)
    elif shared:
        wanted, given = read_ids([sample], [*shared]), read_ids(tests, [*shared.values()])
        if given.is_duplicated().any() and not wanted.equals(given):
            cause = f"{', '.join(shared)} does not tell its rows apart, so {sample.path.name}"
            raise InputError.at(tests[0].path, None, f"{cause} cannot be matched with it")
    else:
        return _order_by_values(sample, tests, rows)
    order = positions(wanted, given)
    if order.has_nulls():
        row = order.is_null().arg_true()[0]
        key = quoted(",".join(cell or "" for cell in wanted.row(row)))
        line = sample.cells(sample.file.columns[-1:])[LINE][row]
        raise blame(sample.path, line, f"{key} is not in {tests[0].path.name}")
    return order


def _order_by_values(sample: Source, tests: Sequence[Source], rows: pl.DataFrame) -> pl.Series:
    """With no column name in common, the one reading under which the sample's ids all fit."""
    names = [name for name in sample.columns.names if not is_index(name)] or sample.columns.names
    ids = read_ids([sample], names[:1] or sample.file.columns)
    counts = [pl.int_range(n, n + len(rows), eager=True).cast(pl.String) for n in (0, 1)]
    if not names and len(ids) == len(rows):
        return counts[0].cast(pl.UInt32)
    for readings in (_spellings(ids.to_series(), tests, rows), counts) if names else ():
        orders = [positions(ids, reading.to_frame()) for reading in readings]
        fitting = [order for order in orders if order.n_unique() == order.count() == len(rows)]
        fitting = [order for order in fitting if not order.has_nulls()]
        # Where all pairs also occur reversed, the test's own order settles it.
        fitting = [order for order in fitting if order.is_sorted()] or fitting
        if fitting and all(order.equals(fitting[0]) for order in fitting):
            return fitting[0]
    cause = (
        f"its {len(ids):,} rows cannot be matched with the {len(rows):,} of {tests[0].path.name}. "
        f"Give both one id column, or if a column holds both ids, say how under [split] in {TOML}"
    )
    raise InputError.at(sample.path, None, cause)


def _spellings(ids: pl.Series, tests: Sequence[Source], rows: pl.DataFrame) -> Iterator[pl.Series]:
    """What the sample's ids might be: a column of another name, or the user and item joined."""
    for name in tests[0].others:
        if is_index(name) or name.lower().endswith("id"):
            yield read_ids(tests, [name]).to_series()
    for mark in "_-:| ," if tests[0].roles.has_pair else "":
        if ids.str.contains(mark, literal=True).all():
            yield rows[USER_ID] + mark + rows[ITEM_ID]
            yield rows[ITEM_ID] + mark + rows[USER_ID]
