"""The parts of the report that only ratings have."""

from features.arrays import Integers
from features.columns import PAIR
from features.dataset import Data, Dataset
from features.yelp.sides import YelpSides
from podium.competitions.competition import Split
from podium.reporting.content import Block, Omitted
from podium.reporting.findings import Findings
from podium.reporting.groupings import COLD, Grouping
from podium.reporting.ratings import data as description
from podium.reporting.ratings import errors, trust, worst
from podium.reporting.ratings.bands import Bands, counted
from validation.metrics import COVERAGE


def groupings(split: Split) -> list[Grouping]:
    train, final = _ratings(split.train), _ratings(split.final)
    caption, found = f"{counted(final)} Cold means no rating to train on.", []
    for side in PAIR:
        bands = Bands.of(final, side)
        found.append(
            Grouping(
                bands.who,
                final.sides.nouns.ratings,
                bands.axis,
                caption,
                (COLD, *bands.names),
                validation=_codes(bands, train, split.validation.rows),
                test=_codes(bands, final, split.test.rows),
            )
        )
    return found


def blocks(findings: Findings) -> dict[str, list[Block]]:
    data = _ratings(findings.split.train)
    segments: list[Block] = []
    totals: list[Block] = []
    if isinstance(data.sides, YelpSides):
        totals += trust.totals(findings, data)
        if COVERAGE not in findings.experiment.competition.metrics:
            segments.append(Omitted("Coverage", "it is defined for a user's last review only"))
    return {
        "Segments": segments,
        "Errors": [*errors.errors(findings, data), *worst.tables(findings, data)],
        "Trust": [*totals, trust.withheld(findings, data), trust.unmatched(findings, data)],
        "The data": [
            *description.missing_values(data),
            *description.spreads(data),
            *description.mean_ratings(data),
        ],
    }


def _codes(bands: Bands, data: Dataset, rows: Integers) -> Integers:
    members = data.unlabelled[bands.side].to_numpy()[rows]
    is_warm = data.counts(bands.side, data.known)[members] > 0
    return (bands.codes(data)[members] + 1) * is_warm


def _ratings(data: Data) -> Dataset:
    assert isinstance(data, Dataset), "the kind decides the type of its data"
    return data
