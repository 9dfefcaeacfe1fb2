"""Printing. Whatever came from a user's files stays text: no markup, no control characters."""

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from podium.text import printable


def say(*lines: object) -> None:
    for line in lines:
        print(printable(line))


def complain(message: object) -> None:
    print(f"podium: {printable(message)}", file=sys.stderr)


def say_json(result: Any) -> None:
    print(json.dumps(result if isinstance(result, dict) else asdict(result), default=str))


def say_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = (Column(Text(heading), overflow="fold") for heading in headings)
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        table.add_row(*(Text("" if cell is None else printable(cell)) for cell in row))
    # In a pipe there is no width to fit, and a wrapped row is hard to search.
    Console(width=None if sys.stdout.isatty() else 400).print(table)
