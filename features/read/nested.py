"""Cells that hold a list or an object, as JSON or as a Python repr.

Such cells nearly all differ, but their items (`"HasTV": "True"`) are few. So Polars cuts the cells
into items, and Python reads each distinct item once.
"""

import ast
import json
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any

import polars as pl

from features.read.cells import MISSING
from features.read.lines import LINE, blame, quoted

MAX_NESTING = 20

# Python's parser reports too deep a nesting as a lack of memory.
_NO_LITERAL = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
_STRING = r""" "(?:[^"\\]|\\.)*" | '(?:[^'\\]|\\.)*' """
_ITEM = rf"(?x) (?: {_STRING} | \{{[^{{}}]*\}} | \[[^\[\]]*\] | [^,] )+"


def items(cell: pl.Expr) -> pl.Expr:
    """Cut a list or an object at its own commas, sparing those in quotes or inner brackets."""
    inside = cell.str.strip_chars().str.replace(r"(?s)^[\[{](.*)[\]}]$", "$1")
    return inside.str.extract_all(_ITEM)


def literal(text: str) -> Any:
    """The value that text spells in JSON or Python, however often quoted. Else the text itself."""
    text = text.strip()
    for parse in (json.loads, ast.literal_eval):
        with suppress(*_NO_LITERAL), warnings.catch_warnings(action="ignore"):
            value = parse(text)
            return literal(value) if isinstance(value, str) else value
    return text


def expand(
    path: Path,
    rows: pl.DataFrame,
    code: str,
    cut: pl.Expr,
    parse: Callable[[str], Iterable[tuple[Any, ...]]],
    schema: dict[str, Any],
) -> pl.DataFrame:
    """A sorted long table: each row's code beside whatever `parse` makes of the row's items.

    `cut` gives a row's items. `parse` raises ValueError, saying what it expected, on a bad one.
    """
    long = rows.select(LINE, code, entry=cut).explode("entry").drop_nulls("entry")
    parsed: list[tuple[Any, ...]] = []
    for item in long["entry"].unique(maintain_order=True):
        if item.strip(" \"'") in MISSING:
            continue
        try:
            if max(accumulate((sign in "[{") - (sign in "]}") for sign in item)) > MAX_NESTING:
                raise ValueError(f"within the limit of {MAX_NESTING} levels of nesting")
            parsed.extend((item, *values) for values in parse(item.strip()))
        except ValueError as error:
            line = long.filter(pl.col("entry") == item)[LINE][0]
            cause = f"{cut.meta.root_names()[0]} holds {quoted(item.strip())}, which is not {error}"
            raise blame(path, line, cause) from error
    meanings = pl.DataFrame(parsed, {"entry": pl.String, **schema}, orient="row")
    return long.join(meanings, "entry").select(code, *schema).unique().sort(code, *schema)
