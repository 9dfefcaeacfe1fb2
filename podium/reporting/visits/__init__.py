"""The parts of the report that only `visits` has."""

from features.arrays import Integers
from features.dataset import Data
from features.visit_data import VisitData
from podium.competitions.competition import Split
from podium.reporting.content import Block, Note, Omitted
from podium.reporting.findings import Findings
from podium.reporting.groupings import Grouping, by_history
from podium.reporting.visits import data as description
from podium.reporting.visits import scores, worst


def groupings(split: Split) -> list[Grouping]:
    def visits(data: Data, rows: Integers) -> Integers:
        return data.unlabelled[rows].sum(axis=1)

    caption = "Cold means no visible visit."
    return [by_history(split, visits, "visible visits", "Visible visits", caption)]


def blocks(findings: Findings) -> dict[str, list[Block]]:
    data, whole = findings.split.train, findings.split.final
    assert isinstance(data, VisitData), "the kind decides the type of its data"
    assert isinstance(whole, VisitData)
    erased = f"Every test and held-out user's first {data.target.shape[1]} columns."
    return {
        "Verdict": [*scores.course_points(findings)],
        "Segments": [*scores.by_popularity(findings, data)],
        "Errors": [*scores.errors(findings), *worst.tables(findings)],
        "Trust": [
            Note("Withheld", erased),
            Omitted("Profile totals and ids without a profile", "this task has no profiles"),
        ],
        "The data": [*description.describe(whole, findings.folder)],
    }
