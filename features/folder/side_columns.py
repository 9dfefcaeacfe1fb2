"""Tell a side table's numbers, dates, lists, categories and names from their text."""

import json

import polars as pl

from features.folder.roles import is_index, words
from features.folder.values import dates, numbers
from features.read.cells import MISSING, only
from features.read.nested import items, literal
from features.tables import SideTable

NEARLY_UNIQUE = 0.8
# Real tables have a few cells such as "Unknown" among their numbers.
MOSTLY = 0.9

_NO_NUMBER = ["unknown", "?", "-", "\\n"]
_CODES = {"id", "zip", "zipcode", "postal", "postcode", "code", "isbn", "asin", "occupation"}
_PLACES = {"zip", "zipcode", "postal", "postcode"}
_TAGS = {"genre", "genres", "tags", "categories", "keywords"}
_FLAGS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}


def side_table(text: pl.DataFrame) -> SideTable:
    """`text` has each id once in its first column, and any cells as text in the others."""
    ids, *cells = text
    columns = [_typed(column) for column in cells if not is_index(column.name)]
    name = _title(columns)
    features = [c for c in columns if c.name != name and _is_usable(c)]
    graphs = [c.name for c in features if c.dtype == pl.List and _is_graph(c, ids)]
    features = [c for c in features if c.dtype != pl.List or c.name in graphs or _has_tags(c)]
    names = tuple(column.name for column in features)
    return SideTable(pl.DataFrame([ids, *columns]), names, tuple(graphs), name, text)


def _typed(cells: pl.Series) -> pl.Series:
    text = cells.str.strip_chars()
    text = only(text, ~text.is_in(MISSING)).alias(cells.name)
    filled, said = text.drop_nulls(), set(words(cells.name))
    if filled.is_empty():
        return text
    if filled.str.contains(r"(?s)^\[.*\]$").all():
        return _listed(text)
    if _share(filled.str.contains("|", literal=True)) > 0.02 and not _is_titled(cells.name):
        return _joined(text, "|")
    for mark in ",/" if said & {*_TAGS, "friends"} else "":
        if filled.str.contains(mark).any():
            return _joined(text, mark)
    if words(cells.name)[-1:] and (words(cells.name)[-1] in _CODES or said & _PLACES):
        return text
    lower = filled.str.to_lowercase()
    if lower.is_in(list(_FLAGS)).all():
        return text.str.to_lowercase().replace_strict(_FLAGS, default=None)
    known = filled.filter(~lower.is_in(_NO_NUMBER))
    if _share(_amounts(known).is_not_null()) >= MOSTLY and not known.str.contains(r"^0\d+$").any():
        return _amounts(text).alias(text.name)
    if _share(dates(known.gather_every(len(known) // 1000 + 1)).is_not_null()) >= MOSTLY:
        return dates(text).dt.epoch("d").cast(pl.Float64).alias(text.name)
    return text


def _amounts(text: pl.Series) -> pl.Series:
    """Numbers such as $1,234.50 too. A comma is a decimal one if any cell shows that it is."""
    text = text.str.replace_all(r"^[$€£] ?|[\xa0\u202f]| ?€$", "")
    if text.str.contains(r"^[^,]*$|^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$").all():
        return numbers(text.str.replace_all(",", ""))
    return numbers(text.str.replace(r"\.(\d{3},)", "$1"))


def _listed(text: pl.Series) -> pl.Series:
    """Lists in JSON or as Python prints them. Python reads each distinct item once."""
    lists = text.to_frame("cell").select(items(pl.col("cell"))).to_series()
    values = {item: literal(item) for item in lists.explode().drop_nulls().unique()}
    spelt = {k: v if isinstance(v, str) else json.dumps(v, default=str) for k, v in values.items()}
    return _tidy(lists.list.eval(pl.element().replace(spelt))).alias(text.name)


def _joined(text: pl.Series, mark: str) -> pl.Series:
    return _tidy(text.str.split(mark))


def _tidy(lists: pl.Series) -> pl.Series:
    item = pl.element().str.strip_chars()
    return lists.list.eval(item.filter(~item.is_in(MISSING))).fill_null([])


def _is_titled(name: str) -> bool:
    return words(name)[-1:] in (["title"], ["name"], ["username"])


def _title(columns: list[pl.Series]) -> str | None:
    texts = [c for c in columns if c.dtype == pl.String and _variety(c) > 0.5]
    titled = [c for c in texts if {"title", "name", "username"} & set(words(c.name))]
    # `title` comes before `director_name`.
    titled.sort(key=lambda column: (not _is_titled(column.name), len(words(column.name))))
    worded = [
        c
        for c in texts
        if _variety(c) > NEARLY_UNIQUE
        and not _CODES & set(words(c.name))
        and _share(c.str.contains(r"^[^{].{0,99}$") & ~c.str.contains(r"://|^[\d\W]+$")) >= MOSTLY
    ]
    return next((column.name for column in (*titled, *worded)), None)


def _is_usable(column: pl.Series) -> bool:
    if column.dtype != pl.String:
        return column.n_unique() > 1
    is_place = bool(_PLACES & set(words(column.name)))
    return column.n_unique() > 1 and (is_place or _variety(column) <= NEARLY_UNIQUE)


def _is_graph(lists: pl.Series, ids: pl.Series) -> bool:
    listed = lists.explode().drop_nulls().unique()
    own = listed.is_in(ids.implode())
    if not ids.str.contains(r"^\d+$").all():
        return _share(own) >= 0.05  # Most of a user's friends may be outside the table.
    # A few small numbers are more likely tags' own codes than the first few ids.
    is_tags = _TAGS & set(words(lists.name)) or own.sum() < len(ids) / 10
    return _share(own) >= 0.5 and not is_tags


def _has_tags(lists: pl.Series) -> bool:
    """Measurements, such as an embedding's, are no tags even where some recur."""
    listed = lists.explode()
    return _variety(listed) < 1 and _share(listed.str.contains(r"^-?\d+\.\d")) < MOSTLY


def _variety(column: pl.Series) -> float:
    return column.drop_nulls().n_unique() / max(column.count(), 1)


def _share(flags: pl.Series) -> float:
    return int(flags.sum()) / max(flags.count(), 1)
