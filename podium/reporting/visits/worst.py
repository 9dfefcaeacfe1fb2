"""The users and businesses with the most wrong cells."""

from collections.abc import Iterator

from features.read.finding import find
from features.read.matrix import read_names
from podium.reporting.content import Block
from podium.reporting.findings import Findings
from podium.reporting.worst import CAUTION, spelt, table_of, worst_of


def tables(findings: Findings) -> Iterator[Block]:
    true, said = findings.truth > 0, findings.decisions > 0
    path = find(findings.folder, "business")
    names = dict(enumerate(read_names(path) if path else []))
    for who, axis, heading, labels in (
        ("user", 1, "Line of the matrix", list(map(str, findings.split.validation.ids[:, 0]))),
        ("business", 0, "Column", [f"{n + 1} {names.get(n, '')}" for n in range(true.shape[1])]),
    ):
        cells = {"True visits": true, "Missed": true & ~said, "Wrongly named": said & ~true}
        counts = {name: each.sum(axis=axis) for name, each in cells.items()}
        wrong = counts["Missed"] + counts["Wrongly named"]
        worst = worst_of(wrong)
        columns = {name: spelt(each[worst]) for name, each in counts.items()}
        title = f"The worst {who} has {wrong.max():,} wrong cells"
        yield table_of(title, {heading: [labels[n] for n in worst], **columns}, CAUTION)
