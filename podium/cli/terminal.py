"""Printing. Whatever came from a user's files stays text: no markup, no control characters."""

import json
import sys
from dataclasses import asdict
from typing import Any

from podium.display.results import Table
from podium.display.text import printable


def show(result: Any, as_json: bool) -> None:
    """A result is a dataclass with a summary."""
    if as_json:
        print(json.dumps(asdict(result), default=str))
        return
    for block in result.summary():
        if not isinstance(block, Table):
            print(printable(block))
        elif block.rows:
            _print_table(block)


def complain(message: object) -> None:
    """Further lines are indented, so that none can pass for a message of its own."""
    lines = map(printable, str(message).strip().expandtabs(4).split("\n"))
    print("podium:", "\n  ".join(lines), file=sys.stderr)


def _print_table(content: Table) -> None:
    from rich import box, table
    from rich.console import Console
    from rich.text import Text

    columns = (table.Column(Text(heading), overflow="fold") for heading in content.headings)
    drawn = table.Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False)
    for row in content.cells():
        drawn.add_row(*map(Text, row))
    # In a pipe there is no width to fit, and a wrapped row is hard to search.
    Console(width=None if sys.stdout.isatty() else 400).print(drawn)
