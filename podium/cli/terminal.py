"""Printing. Whatever came from a user's files stays text: no markup, no control characters."""

import json
import sys
from dataclasses import fields, is_dataclass
from typing import Any

from podium.display.results import Table
from podium.display.text import printable


def show(result: Any, as_json: bool) -> None:
    """A result is a dataclass with a summary."""
    if as_json:
        print(json.dumps(result, default=_plain))
        return
    for block in result.summary():
        if not isinstance(block, Table):
            print(printable(block))
        elif block.rows:
            (_draw if sys.stdout.isatty() else _align)(block)


def complain(message: object) -> None:
    """Further lines are indented, so that none can pass for a message of its own."""
    lines = map(printable, str(message).strip().expandtabs(4).split("\n"))
    print("podium:", "\n  ".join(lines), file=sys.stderr)


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return str(value)


def _align(content: Table) -> None:
    """In a pipe there is no width to fit, and there may be a table for each of many users."""
    headings, *rows = lines = [list(content.headings), *content.cells()]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for cells in ([], headings, ["-" * width for width in widths], *rows, []):
        print("   ".join(map(str.ljust, cells, widths)).rstrip())


def _draw(content: Table) -> None:
    from rich import box, table
    from rich.console import Console
    from rich.text import Text

    columns = (table.Column(Text(heading), overflow="fold") for heading in content.headings)
    drawn = table.Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False)
    for row in content.cells():
        drawn.add_row(*map(Text, row))
    Console().print(drawn)
