"""How the test rows differ from the rows that gave the estimate."""

from collections.abc import Iterator

import numpy as np

from features.arrays import Floats, Integers
from podium.reporting.content import Bars, Block, Omitted
from podium.reporting.findings import Findings
from podium.reporting.groupings import Grouping


def drift(findings: Findings, groupings: list[Grouping]) -> Iterator[Block]:
    subject, split = "How the test rows differ from the validation rows", findings.split
    validation, test = split.validation.rows, split.test.rows
    if not len(test):
        yield Omitted(subject, "there are no test rows")
    elif split.train is split.final and np.array_equal(validation, test):
        yield Omitted(subject, "they are the same rows")
    else:
        yield from (_compare(grouping, findings.cases.weights) for grouping in groupings)


def _compare(grouping: Grouping, weights: Floats) -> Bars:
    def shares(codes: Integers, weights: Floats | None = None) -> Floats:
        amounts = np.bincount(codes, weights, len(grouping.names))
        return amounts / amounts.sum()

    tested, validated = shares(grouping.test), shares(grouping.validation)
    series = {"test": tested, "validation": validated}
    widest = int(np.abs(tested - validated).argmax())
    caption = (
        f"{grouping.caption} Cold {grouping.who} are {tested[0]:.1%} of the "
        f"{len(grouping.test):,} test rows and {validated[0]:.1%} of the "
        f"{len(grouping.validation):,} validation rows."
    )
    if np.ptp(weights):
        series["as weighted"] = shares(grouping.validation, weights)
        caption += " The estimate uses the validation rows as weighted."
    shown = np.unique(np.concatenate([[0], grouping.validation, grouping.test]))
    return Bars(
        title=f"The widest gap: {grouping.phrase(widest)} are {tested[widest]:.1%} of test "
        f"rows and {validated[widest]:.1%} of validation rows"
        if round(tested[widest] - validated[widest], 3)
        else f"The test rows have the same mix of {grouping.who} as the validation rows",
        x_label="Share of rows",
        y_label=grouping.axis,
        labels=[grouping.names[code] for code in shown],
        series={name: values[shown].tolist() for name, values in series.items()},
        style=".1%",
        caption=caption,
    )
