"""The parts of the report that only ratings have."""

from features.arrays import Integers
from features.columns import ITEM, USER
from features.dataset import Dataset
from podium.reporting.content import Block, Omitted
from podium.reporting.findings import Findings
from podium.reporting.groupings import COLD, Grouping
from podium.reporting.ratings import data as description
from podium.reporting.ratings import errors, trust
from validation.metrics import COVERAGE


def groupings(data: Dataset, rows: Integers) -> list[Grouping]:
    pairs, unit = data.unlabelled[rows], data.sides.nouns.ratings
    caption = f"{description.counted(data)} Cold means no rating to train on."
    found = []
    for side in (USER, ITEM):
        bands, codes = description.Bands.of(data, side), pairs[side].to_numpy()
        warm = data.counts(side, data.known)[codes] > 0
        names = (COLD, *bands.names)
        found.append(
            Grouping(bands.who, unit, bands.axis, caption, names, (bands.codes[codes] + 1) * warm)
        )
    return found


def blocks(findings: Findings) -> dict[str, list[Block]]:
    data = findings.split.train
    assert isinstance(data, Dataset), "the kind decides the type of its data"
    has_coverage = COVERAGE in findings.experiment.competition.metrics
    no_coverage = Omitted("Coverage", "it is defined for a user's last review only")
    return {
        "Segments": [] if has_coverage else [no_coverage],
        "Errors": [*errors.errors(findings, data)],
        "Trust": [
            *trust.totals(findings, data),
            *trust.withheld(findings, data),
            *trust.unmatched(findings, data),
        ],
        "The data": [
            *description.missing_values(data),
            *description.spreads(data),
            *description.mean_ratings(data),
        ],
    }
