"""Writes measured tables into the manual, between their markers."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"

Row = Mapping[str, object]


def publish(section: str, rows: Iterable[Row]) -> None:
    measured = []
    for row in rows:
        print(section, *(f"{name}: {value}" for name, value in row.items()), sep=" | ", flush=True)
        measured.append(row)
    headings = list(dict.fromkeys(name for row in measured for name in row))
    cells = [[str(row.get(name, "")) for name in headings] for row in measured]
    table = "".join(
        f"| {' | '.join(line)} |\n" for line in [headings, ["---"] * len(headings), *cells]
    )
    between = re.compile(f"(?<=<!-- measured:{section} -->\n).*?(?=<!-- /measured:)", re.DOTALL)
    (page,) = (page for page in DOCS.glob("*.md") if between.search(page.read_text()))
    page.write_text(between.sub(lambda _: f"\n{table}\n", page.read_text(), count=1))
