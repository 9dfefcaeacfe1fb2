"""How the test rows differ from the rows that gave the estimate."""

from collections.abc import Iterator

import numpy as np

from features.arrays import Floats
from podium.reporting.content import Bars, Block, Omitted
from podium.reporting.findings import Findings
from podium.reporting.groupings import Grouper, Grouping


def drift(findings: Findings, groupings: Grouper) -> Iterator[Block]:
    subject, split = "How the test rows differ from the validation rows", findings.split
    validation, test = split.validation.rows, split.test.rows
    if not len(test):
        yield Omitted(subject, "there are no test rows")
    elif split.train is split.final and np.array_equal(validation, test):
        yield Omitted(subject, "they are the same rows")
    else:
        both = groupings(split.train, validation), groupings(split.final, test)
        for ours, theirs in zip(*both, strict=True):
            yield _compare(ours, theirs, findings.cases.weights)


def _compare(validation: Grouping, test: Grouping, weights: Floats) -> Bars:
    series = {"test": _shares(test), "validation": _shares(validation)}
    tested, validated = series.values()
    widest = int(np.abs(np.subtract(tested, validated)).argmax())
    caption = (
        f"{validation.caption} Cold {validation.who} are {tested[0]:.1%} of the "
        f"{len(test.codes):,} test rows and {validated[0]:.1%} of the {len(validation.codes):,} "
        "validation rows."
    )
    if np.ptp(weights):
        series["as weighted"] = _shares(validation, weights)
        caption += " The estimate uses the validation rows as weighted."
    shown = np.unique(np.concatenate([[0], validation.codes, test.codes])).tolist()
    return Bars(
        title=f"The widest gap: {validation.phrase(widest)} are {tested[widest]:.1%} of test "
        f"rows and {validated[widest]:.1%} of validation rows",
        x_label="Share of rows",
        y_label=validation.axis,
        labels=[validation.names[code] for code in shown],
        series={name: [shares[code] for code in shown] for name, shares in series.items()},
        style=".1%",
        caption=caption,
    )


def _shares(grouping: Grouping, weights: Floats | None = None) -> list[float]:
    amounts = np.bincount(grouping.codes, weights, len(grouping.names))
    return (amounts / amounts.sum()).tolist()
