"""The parts of the report that only `visits` has."""

from features.arrays import Integers
from features.dataset import Data, VisitData
from podium.competitions.competition import Split
from podium.reporting import worst
from podium.reporting.content import Block, Note, Omitted
from podium.reporting.findings import Findings
from podium.reporting.groupings import COLD, Grouping
from podium.reporting.visits import data as description
from podium.reporting.visits import scores
from validation.segments import ACTIVITY_NAMES, by_activity


def groupings(split: Split) -> list[Grouping]:
    def codes(data: Data, rows: Integers) -> Integers:
        visits = data.unlabelled[rows].sum(axis=1)
        return (by_activity(visits) + 1) * (visits > 0)

    both = codes(split.train, split.validation.rows), codes(split.final, split.test.rows)
    caption, names = "Cold means no visible visit.", (COLD, *ACTIVITY_NAMES)
    return [Grouping("users", "visible visits", "Visible visits", caption, names, *both)]


def blocks(findings: Findings) -> dict[str, list[Block]]:
    data, whole = findings.split.train, findings.split.final
    assert isinstance(data, VisitData), "the kind decides the type of its data"
    assert isinstance(whole, VisitData)
    erased = f"Every test and held-out user's first {data.target.shape[1]} columns."
    return {
        "Verdict": [*scores.course_points(findings)],
        "Segments": [*scores.by_popularity(findings, data)],
        "Errors": [*scores.errors(findings), *worst.visits(findings)],
        "Trust": [
            Note("Withheld", erased),
            Omitted("Profile totals and ids without a profile", "this task has no profiles"),
        ],
        "The data": [*description.describe(whole, findings.folder)],
    }
