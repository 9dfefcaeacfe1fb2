"""Scores by segment, and the predictor that switching would give each segment."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from features.arrays import Flags, Floats
from podium.reporting.content import Bars, Block, Omitted, Table
from podium.reporting.findings import Findings
from podium.reporting.groupings import Grouping
from podium.reporting.wording import axis_of, extremes, name_of, opening
from solution.switch import LEAST_ROWS
from validation.metrics import COVERAGE, RMSE, Metric


def by_segment(findings: Findings, groupings: list[Grouping]) -> Iterator[Block]:
    for metric in _shown_metrics(findings):
        for grouping in groupings:
            yield _scores(findings, metric, grouping)


def switching(findings: Findings) -> Iterator[Block]:
    pipeline, cases = findings.pipeline, findings.cases
    if "switch" not in pipeline.kind.stackers:
        return
    choices = findings.stack.fitted.restacked(pipeline.stacked_by("switch")).stack.choices
    metrics, rows = _shown_metrics(findings), []
    for segment in np.unique(cases.segments):
        name, inside = cases.segment_names[segment], cases.segments == segment
        scores = [_score(findings, metric, findings.decisions, inside) for metric in metrics]
        row = [opening(name), f"{inside.sum():,}", *(f"{score:.4f}" for score in scores), "", ""]
        if chosen := choices.get(name):
            own = findings.contenders[chosen].decisions
            row[-2:] = chosen, f"{_score(findings, pipeline.metric, own, inside):.4f}"
        rows.append(row)
    wins = Counter(row[-2] for row in rows if row[-2])
    if not wins:
        yield Omitted("The switching table", "no scored row is in a segment with training rows")
        return
    winner, count = wins.most_common(1)[0]
    yield Table(
        f"Switching gives {count} of {len(rows)} segments to {winner}",
        [
            *("Segment", "Rows"),
            *(f"Stack's {name_of(metric)}" for metric in metrics),
            *("Switch to", f"Its {name_of(pipeline.metric)}"),
        ],
        rows,
        "Each predictor is chosen on out-of-fold training rows, as --stacker switch does, and "
        f"then scored here. A segment with under {LEAST_ROWS} such rows like the test's gets "
        "the best overall.",
    )


def _shown_metrics(findings: Findings) -> list[Metric]:
    """The one aimed at, then RMSE and coverage where the task has them."""
    possible = findings.experiment.competition.metrics
    usual = [metric for metric in (RMSE, COVERAGE) if metric in possible]
    return list(dict.fromkeys([findings.pipeline.metric, *usual]))


def _scores(findings: Findings, metric: Metric, grouping: Grouping) -> Bars:
    members = {int(code): grouping.validation == code for code in np.unique(grouping.validation)}
    series = {
        name: [_score(findings, metric, decisions, rows) for rows in members.values()]
        for name, decisions in findings.rivals.items()
    }
    # A handful of rows often has the most extreme score, and makes no finding.
    sturdy = [code for code, rows in members.items() if rows.sum() >= LEAST_ROWS] or members
    quoted = {
        grouping.phrase(code): _score(findings, metric, findings.decisions, members[code])
        for code in sturdy
    }
    caption = f"In brackets, rows. {grouping.caption}"
    if 0 not in members:
        caption += f" None of these {grouping.who} is cold."
    if len(sturdy) < len(members):
        caption += f" The title passes over bands of under {LEAST_ROWS} rows."
    return Bars(
        title=f"The stack's {name_of(metric)} is {extremes(quoted, '.3f')}",
        x_label=axis_of(metric),
        y_label=grouping.axis,
        labels=[f"{grouping.names[code]} ({rows.sum():,})" for code, rows in members.items()],
        series=series,
        style=".3f",
        caption=caption,
    )


def _score(findings: Findings, metric: Metric, decisions: Floats, rows: Flags) -> float:
    """Unweighted, since it speaks for a segment and not for the test rows."""
    tallies = metric.tally(findings.truth[rows], decisions[rows], findings.cases.take(rows))
    return float(metric.from_totals(tallies.sum(axis=0)))
