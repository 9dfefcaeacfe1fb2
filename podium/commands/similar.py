"""`podium similar`: the businesses most like one, and the cluster that it is in."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from features.columns import BUSINESS
from podium.commands.recommend import Suggestion, require_top, suggestions
from podium.directories import read_directory
from podium.options import Options
from solution.lists.clusters import clusters
from solution.lists.content import Content
from solution.lists.methods import Scored
from solution.lists.ranking import best
from solution.lists.visitors import Visitors


@dataclass(frozen=True)
class Cluster:
    name: str
    size: int


@dataclass(frozen=True)
class Similar:
    """`space` is "content" or "visitors". `weights` are those of this business's own traits."""

    business: int | str
    name: str
    space: str
    cluster: Cluster | None
    weights: dict[str, float]
    similar: list[Suggestion]
    notes: list[str]


def similar(folder: Path, options: Options, business: int | str, top: int) -> Similar:
    require_top(top)
    directory = read_directory(folder, options)
    code = directory.find_business(business)
    has_traits = code in directory.traits[BUSINESS]
    space = Content.of(directory, options.seed) if has_traits else Visitors.of(directory)
    point = space.points[code].toarray()
    cosines = space.points @ point

    # Many businesses have the very same traits. Of those, the best known come first.
    by_fame = np.argsort(-directory.popularity, kind="stable")
    picks = best(cosines, by_fame[(by_fame != code) & (cosines[by_fame] > 0)], top)
    scored = Scored(cosines, partial(space.shared, code))
    too_few = "No other business has anything in common with it."
    labels = clusters(space.points, options.seed)
    members = np.flatnonzero(labels == labels[code])
    return Similar(
        directory.id_of(code),
        directory.name_of(code),
        "content" if has_traits else "visitors",
        Cluster(space.describe(members), len(members)) if point.any() else None,
        space.weights_of(code) if isinstance(space, Content) else {},
        suggestions(directory, scored, picks),
        [too_few] if len(picks) < top else [],
    )
