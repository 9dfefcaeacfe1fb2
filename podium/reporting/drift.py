"""How the test rows differ from the rows that gave the estimate."""

from collections.abc import Iterator

import numpy as np

from features.arrays import Floats
from podium.reporting.content import Bars, Block, Omitted
from podium.reporting.findings import Findings
from podium.reporting.groupings import Grouping, groupings


def drift(findings: Findings) -> Iterator[Block]:
    subject = "How the test rows differ from the validation rows"
    graded, test = findings.competition.graded, findings.competition.test
    if not len(test.rows):
        yield Omitted(subject, "the test file is empty")
    elif graded.data is test.data and np.array_equal(graded.rows, test.rows):
        yield Omitted(subject, "they are the same rows")
    else:
        for ours, theirs in zip(groupings(graded), groupings(test), strict=True):
            yield _compare(ours, theirs, graded.cases.weights)


def _compare(graded: Grouping, test: Grouping, weights: Floats) -> Bars:
    series = {"test": _shares(test), "validation": _shares(graded)}
    tested, validated = series.values()
    widest = int(np.abs(np.subtract(tested, validated)).argmax())
    caption = (
        f"{graded.caption} Cold {graded.who} are {tested[0]:.1%} of the {len(test.codes):,} test "
        f"rows and {validated[0]:.1%} of the {len(graded.codes):,} validation rows."
    )
    if np.ptp(weights):
        series["as weighted"] = _shares(graded, weights)
        caption += " The estimate uses the validation rows as weighted."
    shown = np.unique(np.concatenate([[0], graded.codes, test.codes])).tolist()
    return Bars(
        title=f"The widest gap: {graded.phrase(widest)} are {tested[widest]:.1%} of test rows and "
        f"{validated[widest]:.1%} of validation rows",
        x_label="Share of rows",
        y_label=graded.axis,
        labels=[graded.names[code] for code in shown],
        series={name: [shares[code] for code in shown] for name, shares in series.items()},
        style=".1%",
        caption=caption,
    )


def _shares(grouping: Grouping, weights: Floats | None = None) -> list[float]:
    amounts = np.bincount(grouping.codes, weights, len(grouping.names))
    return (amounts / amounts.sum()).tolist()
