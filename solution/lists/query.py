"""Who a list is for, and what a method says of every item."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from features.arrays import Flags, Floats, Integers
from features.catalogue import Catalogue
from features.matrices import cells_of
from solution.lists.ranking import leading


@dataclass(frozen=True, eq=False)
class Query:
    """`user` is a row of the catalogue, or None for someone new, and `liked` their items.

    The user's cells outside the `visible` columns count as unknown. `keep_row` counts the user
    among an item's fans in its cosine with another.
    """

    catalogue: Catalogue
    user: int | None
    liked: Integers
    visible: Flags
    keep_row: bool = False
    seed: int = 0

    @cached_property
    def own(self) -> Integers:
        return self.liked[self.visible[self.liked]]

    @cached_property
    def stored(self) -> Integers:
        """The user's likes as the catalogue has them."""
        return cells_of(self.catalogue.liked, self.user)

    def popularity(self, items: Integers) -> Floats:
        """How many of the other users like each of these."""
        return self.catalogue.popularity[items] - np.isin(items, self.stored)


@dataclass(frozen=True)
class Scored:
    """A score for each item, and a function that puts the reasons for some into words."""

    scores: Floats
    reasons: Callable[[Integers], list[str]]


Method: TypeAlias = Callable[[Sequence[Query]], Iterable[Scored]]


def goes_with(query: Query, parts: Floats) -> list[str]:
    """For each column of `parts`, the user's items that have the largest parts in it."""
    names = (map(query.catalogue.name_of, query.own[leading(column)]) for column in parts.T)
    return [because("goes with", list(each)) for each in names]


def by_item_cosine(query: Query, items: Integers) -> list[str]:
    """The reasons of a method that gives no account of itself."""
    fans, norms = query.catalogue.fans, query.popularity(query.own) + query.keep_row
    # The user does not have the candidates, so their own row adds nothing to the counts.
    together = (fans[query.own] @ fans[items].T).toarray()
    return goes_with(query, together / np.sqrt(np.maximum(norms, 1))[:, None])


def by_popularity(query: Query, items: Integers) -> list[str]:
    return [f"liked by {fans:,.0f} of the other users" for fans in query.popularity(items)]


def because(verb: str, causes: list[str]) -> str:
    return f"{verb} {'; '.join(causes)}" if causes else "nothing in the history points to it"
