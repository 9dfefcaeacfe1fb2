"""Lists of ids in one cell, such as `7 12 9`, `7|12|9` or `['a', 'b']`."""

import re
from dataclasses import dataclass
from typing import Self

import polars as pl

# One comma between digits is a decimal comma.
_LIST = r"\w[ |]+[\w-]|^\s*\[|[,;].*[,;]|[^\d\s][,;]|[,;]\D"


@dataclass(frozen=True)
class Spelling:
    """What comes before the first id, between two, and after the last."""

    opening: str = ""
    separator: str = " "
    closing: str = ""

    @classmethod
    def of(cls, cells: pl.Series) -> Self:
        """As the longest of these lists is spelt."""
        cell = max(cells.drop_nulls().head(100).str.strip_chars(), key=len, default="")
        ends = re.fullmatch(r"""(?s)(\[? *('|"*))(.*?)(\2 *\]?)""", cell)
        assert ends, "every part may be empty"
        opening, quote, inner, closing = ends.groups()
        if quote:
            marks = [re.search(rf"{quote}[ |,;]+{quote}", inner)]
        else:  # Ids may hold spaces where something else parts them.
            marks = [re.search(rf" *{mark} *", inner) for mark in (r"\|", ",", ";", " ")]
        usual = f"{quote}, {quote}" if "[" in opening else f"{quote} {quote}"
        return cls(opening, next((mark[0] for mark in marks if mark), usual), closing)

    @property
    def mark(self) -> str:
        """The one character that parts two ids."""
        return self.separator.strip("'\" ") or " "

    def join(self, lists: pl.Series) -> pl.Series:
        return self.opening + lists.list.join(self.separator) + self.closing

    def split(self, cells: pl.Series) -> pl.Series:
        """The ids of each cell, whatever spaces and quotes are around them."""
        inner = cells.fill_null("").str.strip_chars().str.strip_chars("[]")
        ids = pl.element().str.strip_chars().str.strip_chars("'\"")
        return inner.str.split(self.mark).list.eval(ids.filter(ids != ""))


def holds_lists(cells: pl.Series) -> bool:
    """Among decimals, a cell of several words is a slip."""
    top = cells.head(20).str.strip_chars()
    return bool(top.str.contains(_LIST).any() and not top.str.contains(r"^-?\d+\.\d+$").any())


def split_lists(cells: pl.Series) -> pl.Series:
    return Spelling.of(cells).split(cells)
