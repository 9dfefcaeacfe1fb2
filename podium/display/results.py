"""A result says itself once, as lines and tables, for both the terminal and the notebook."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

from podium.display.text import printable


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]

    def cells(self) -> list[list[str]]:
        return [["" if cell is None else printable(cell) for cell in row] for row in self.rows]


class Result:
    def summary(self) -> Iterator[str | Table]:
        """What the command line prints."""
        raise NotImplementedError

    def in_notebook(self) -> Iterator[str | Table]:
        return self.summary()

    def _repr_html_(self) -> str:
        shown = filter(None, self.in_notebook())
        blocks = (
            _table(block) if isinstance(block, Table) else _tag("p", block) for block in shown
        )
        # Jupyter would otherwise typeset whatever stands between two dollar signs.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(blocks)}</div>'


def _table(table: Table) -> str:
    if not table.rows:
        return ""
    head = "".join(_tag("th", heading) for heading in table.headings)
    rows = ("".join(_tag("td", cell) for cell in row) for row in table.cells())
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(printable(text)).replace('$', '<span>$</span>')}</{name}>"
