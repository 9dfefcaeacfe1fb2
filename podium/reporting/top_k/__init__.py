"""The parts of the report that only top-k tasks have."""

from collections.abc import Iterator

from features.arrays import Integers
from features.columns import USER
from features.dataset import Data
from features.folder.settings import cutoff_of
from features.log import Log
from podium.competitions.competition import Split
from podium.reporting.content import Block, Note
from podium.reporting.findings import Findings
from podium.reporting.groupings import Grouping, by_history
from podium.reporting.shares import spread
from podium.reporting.top_k import worst
from podium.reporting.top_k.lists import by_popularity, candidates, coverage


def groupings(split: Split) -> list[Grouping]:
    def items(data: Data, rows: Integers) -> Integers:
        return _log(data).activity[data.unlabelled[USER].to_numpy()[rows]]

    caption = "Cold means no interaction to go on."
    return [by_history(split, items, "items", "Items in the user's history", caption)]


def blocks(findings: Findings) -> dict[str, list[Block]]:
    log, k = _log(findings.split.train), cutoff_of(findings.pipeline.metric.name)
    assert k, "the kind decides the type of its metric"
    withheld = "Each scored user's answers, from every fit and feature that ranks for them."
    return {
        "Leaderboard": [candidates(findings)],
        "Errors": [
            by_popularity(findings, log, k),
            coverage(findings, log, k),
            *worst.tables(findings, log, k),
        ],
        "Trust": [Note("Withheld", withheld)],
        "The data": [*_describe(_log(findings.split.final))],
    }


def _log(data: Data) -> Log:
    assert isinstance(data, Log), "the kind decides the type of its data"
    return data


def _describe(log: Log) -> Iterator[Block]:
    caption = "In the whole log. A repeated pair counts once."
    yield spread(log.activity[log.activity > 0], "users", "items", caption)
    yield spread(log.popularity[log.popularity > 0], "items", "users", caption)
