"""The sections of a report, in order. Each kind of task adds its own blocks to them."""

from collections.abc import Callable
from typing import TypeAlias

from podium.competitions.competition import Split
from podium.reporting import ratings, top_k, visits
from podium.reporting.content import Bars, Block, Dots, Note, Omitted, Section
from podium.reporting.drift import drift
from podium.reporting.findings import Findings
from podium.reporting.groupings import Grouping
from podium.reporting.segments import by_segment, switching
from podium.reporting.standings import standings
from podium.reporting.uses import importance, tuning_history
from podium.reporting.verdict import verdict

Grouper: TypeAlias = Callable[[Split], list[Grouping]]
OwnBlocks: TypeAlias = Callable[[Findings], dict[str, list[Block]]]

KINDS: dict[str, tuple[Grouper, OwnBlocks]] = {
    "ratings": (ratings.groupings, ratings.blocks),
    "visits": (visits.groupings, visits.blocks),
    "top-k": (top_k.groupings, top_k.blocks),
}


def outline(findings: Findings) -> list[Section]:
    group, own_blocks = KINDS[findings.pipeline.kind.name]
    groupings = group(findings.split)
    shared: dict[str, list[Block]] = {
        "Verdict": [*verdict(findings)],
        "Leaderboard": [*standings(findings)],
        "Segments": [*by_segment(findings, groupings), *switching(findings)],
        "Errors": [],
        "What the model uses": [*importance(findings), *tuning_history(findings)],
        "Trust": [*drift(findings, groupings)],
        "The data": [Note("Inputs", "", findings.split.inputs)],
    }
    own = own_blocks(findings)
    return [
        Section(title, [_if_comparing(block) for block in (*blocks, *own.get(title, []))])
        for title, blocks in shared.items()
    ]


def _if_comparing(block: Block) -> Block:
    """A chart of a single group compares nothing."""
    if not isinstance(block, Bars | Dots) or len(block.labels) > 1:
        return block
    values = block.values if isinstance(block, Dots) else next(iter(block.series.values()))
    only = "".join(f": {block.labels[0]}, at {value:{block.style}}" for value in values)
    return Omitted(f"The chart “{block.x_label}” by “{block.y_label}”", f"it has one group{only}")
