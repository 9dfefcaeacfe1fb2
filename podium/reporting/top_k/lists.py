"""What the lists hold: how many of the answers, and how much of the catalogue."""

import numpy as np

from features.arrays import Floats, Integers
from features.log import Log
from podium.reporting.content import Bars, Block, Lines, Table
from podium.reporting.findings import Findings
from validation.ranking import hits

# Items from the most popular down, cut where they have had these shares of all interactions.
BANDS = {"head": 0.2, "upper middle": 0.5, "lower middle": 0.8, "tail": 1.0}
UNSEEN = "never taken"


def candidates(findings: Findings) -> Block:
    answers, weights = findings.truth, findings.cases.weights

    def recall(lists: Floats) -> tuple[Floats, Floats]:
        found = hits(answers, lists).cumsum(axis=1) / answers.sum(axis=1)[:, None]
        return np.arange(1.0, lists.shape[1] + 1), np.average(found, axis=0, weights=weights)

    series = {name: recall(each.decisions) for name, each in findings.contenders.items()}
    lengths, stacked = recall(findings.decisions)
    return Lines(
        title=f"A user's {len(lengths)} candidates hold {stacked[-1]:.1%} of their answers",
        x_label="Length of the list",
        y_label="Recall",
        series=series,
        caption="The stack only orders the candidates, so no list of it can recall more.",
    )


def by_popularity(findings: Findings, log: Log, k: int) -> Block:
    popularity = log.popularity
    order, bands = np.argsort(-popularity, kind="stable"), np.empty(len(popularity), int)
    before = (popularity[order].cumsum() - popularity[order]) / popularity.sum()
    bands[order] = np.searchsorted(list(BANDS.values()), before, "right")

    def shares(items: Integers) -> list[float]:
        return (np.bincount(bands[items], minlength=len(BANDS) + 1) / len(items)).tolist()

    series = {"answers": shares(findings.truth.nonzero()[1])}
    series |= {name: shares(_listed(lists, k)) for name, lists in findings.rivals.items()}
    answered, listed, _ = (each[0] for each in series.values())
    return Bars(
        title=f"The head is {listed:.0%} of the lists and {answered:.0%} of the answers",
        x_label="Share of entries",
        y_label="Item's popularity",
        labels=[*BANDS, UNSEEN],
        series=series,
        caption="The head is the most popular items, down to a fifth of all interactions, and "
        "the tail has a fifth too. Lists that score well lean to the head.",
    )


def coverage(findings: Findings, log: Log, k: int) -> Block:
    rows = []
    lists = {name: each.decisions for name, each in findings.contenders.items()}
    for name, decisions in lists.items():
        items = _listed(decisions, k)
        distinct = len(np.unique(items))
        share, usual = distinct / log.listable.sum(), np.median(log.popularity[items])
        rows.append([name, f"{distinct:,}", f"{share:.1%}", f"{usual:,.0f}"])
    return Table(
        f"The stack's lists cover {rows[0][2]} of the catalogue",
        ["Model", "Items listed", "Catalogue coverage", "Median users of a listed item"],
        rows,
        f"In the first {k} places of the {len(findings.cases):,} scored users' lists. More users' "
        "lists would cover more.",
    )


def _listed(lists: np.ndarray, k: int) -> Integers:
    return lists[:, :k][lists[:, :k] >= 0]
