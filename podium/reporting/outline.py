"""The sections of a report, in order, for each kind of data."""

from functools import singledispatch
from pathlib import Path

from features.data import Data, RatingData, VisitData
from podium.options import Options
from podium.reporting.content import Block, Note, Omitted, Section
from podium.reporting.drift import drift
from podium.reporting.findings import Findings
from podium.reporting.ratings import data as rating_data
from podium.reporting.ratings import errors as rating_errors
from podium.reporting.ratings import trust
from podium.reporting.segments import by_segment, switching
from podium.reporting.standings import standings
from podium.reporting.uses import importance, tuning_history
from podium.reporting.verdict import verdict
from podium.reporting.visits import data as visit_data
from podium.reporting.visits import scores as visit_scores


def outline(findings: Findings, folder: Path, options: Options) -> list[Section]:
    shared: dict[str, list[Block]] = {
        "Verdict": [*verdict(findings)],
        "Leaderboard": [*standings(findings)],
        "Segments": [*by_segment(findings), *switching(findings)],
        "Errors": [],
        "What the model uses": [*importance(findings), *tuning_history(findings, options.workdir)],
        "Trust": [*drift(findings)],
        "The data": [],
    }
    own = _own_blocks(findings.competition.graded.data, findings, folder, options)
    return [Section(title, [*blocks, *own.get(title, [])]) for title, blocks in shared.items()]


@singledispatch
def _own_blocks(
    data: Data, findings: Findings, folder: Path, options: Options
) -> dict[str, list[Block]]:
    """What this kind of data adds, by section."""
    raise NotImplementedError


@_own_blocks.register
def _rating_blocks(
    data: RatingData, findings: Findings, folder: Path, options: Options
) -> dict[str, list[Block]]:
    no_coverage = Omitted("Coverage", "it is defined for a user's last review only")
    return {
        "Segments": [] if data.dated else [no_coverage],
        "Errors": [*rating_errors.errors(findings)],
        "Trust": [
            *trust.totals(findings, data),
            *trust.withheld(data),
            *trust.unmatched(findings, data),
        ],
        "The data": [
            *rating_data.missing_values(data, data.dated or not options.profile_totals),
            *rating_data.spreads(data),
            *rating_data.mean_ratings(data),
        ],
    }


@_own_blocks.register
def _visit_blocks(
    data: VisitData, findings: Findings, folder: Path, options: Options
) -> dict[str, list[Block]]:
    whole = findings.competition.test.data
    assert isinstance(whole, VisitData)
    erased = f"Every test and held-out user's first {data.target.shape[1]} columns."
    return {
        "Verdict": [*visit_scores.course_points(findings)],
        "Segments": [*visit_scores.by_popularity(findings, data)],
        "Errors": [*visit_scores.errors(findings)],
        "Trust": [
            Note("Withheld", erased),
            Omitted("Profile totals and ids without a profile", "this task has no profiles"),
        ],
        "The data": [*visit_data.describe(whole, folder)],
    }
