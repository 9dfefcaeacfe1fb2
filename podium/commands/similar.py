"""`podium similar`: the items most like one, and the cluster that it is in."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from features.columns import ITEM
from features.errors import InputError
from podium.commands.lists import Source, Suggestion, as_table, is_yelp, require_top, suggestions
from podium.display.results import Result, Table
from podium.options import Options
from solution.lists.clusters import clusters
from solution.lists.content import Content
from solution.lists.fans import Fans
from solution.lists.query import Scored
from solution.lists.ranking import best


@dataclass(frozen=True)
class Cluster:
    name: str
    size: int


@dataclass(frozen=True)
class Similar(Result):
    """`space` is "content", or else "fans", which in a Yelp folder are "visitors".

    `weights` are those of this item's own traits.
    """

    name: str
    space: str
    cluster: Cluster | None
    weights: dict[str, float]
    similar: list[Suggestion]
    notes: list[str]

    def _lines(self, subject: str, items: str) -> Iterator[str | Table]:
        yield f"Like {subject}, by {self.space}:"
        yield as_table(self.similar)
        yield from self.notes
        if self.cluster:
            yield f"Its cluster: {self.cluster.name!r}, with {self.cluster.size:,} of the {items}."


@dataclass(frozen=True)
class SimilarItems(Similar):
    item: int | str

    def summary(self) -> Iterator[str | Table]:
        subject = f"item {self.item}" if self.name == self.item else f"{self.name!r} ({self.item})"
        return self._lines(subject, "items")


@dataclass(frozen=True)
class SimilarBusinesses(Similar):
    business: int | str

    def summary(self) -> Iterator[str | Table]:
        return self._lines(f"{self.name!r} ({self.business})", "businesses")


def similar(path: Path, options: Options, item: int | str, top: int) -> Similar:
    require_top(top)
    if path.is_dir() and options.plugins:
        cause = "is a folder; here, --plugin names what a saved model was fitted with"
        raise InputError.at(path, None, cause)
    catalogue = Source(path, options).catalogue
    code = catalogue.find_item(item)
    has_traits = code in catalogue.traits[ITEM]
    fans = "visitors" if is_yelp(catalogue) else "fans"
    space = Content.of(catalogue, options.seed) if has_traits else Fans.of(catalogue, fans)
    point = space.points[code].toarray()
    cosines = space.points @ point

    # Many items have the very same traits. Of those, the best known come first.
    by_fame = np.argsort(-catalogue.popularity, kind="stable")
    picks = best(cosines, by_fame[(by_fame != code) & (cosines[by_fame] > 0)], top)
    too_few = f"No other {catalogue.nouns.item} has anything in common with it."
    labels = clusters(space.points, options.seed)
    members = np.flatnonzero(labels == labels[code])
    return (SimilarBusinesses if is_yelp(catalogue) else SimilarItems)(
        catalogue.name_of(code),
        "content" if has_traits else fans,
        Cluster(space.describe(members), len(members)) if point.any() else None,
        space.weights_of(code) if isinstance(space, Content) else {},
        suggestions(
            catalogue, Scored(cosines, lambda items: [space.shared(code, i) for i in items]), picks
        ),
        [too_few] if len(picks) < top else [],
        catalogue.id_of(code),
    )
