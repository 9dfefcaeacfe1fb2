"""The ways to score every item for one user, each with its account of a score."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypeAlias

import numpy as np
import scipy.sparse as sp

from features.arrays import Flags, Floats, Integers
from features.catalogue import Catalogue
from features.errors import InputError
from features.matrices import Sparse, unit_rows
from solution.baselines.implicit_als import ImplicitAls
from solution.links import Links
from solution.lists.content import Content
from solution.lists.ranking import leading
from solution.visits.course import ItemItem, TruncatedSvd, UserUser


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
    def row(self) -> Sparse:
        return Sparse(np.bincount(self.own, minlength=len(self.visible))[None], dtype=np.float64)

    @cached_property
    def stored(self) -> Integers:
        """The user's likes as the catalogue has them."""
        return self.catalogue.liked[[] if self.user is None else [self.user]].indices

    @cached_property
    def popularity(self) -> Floats:
        """How many of the other users like each item."""
        return self.catalogue.popularity - np.bincount(self.stored, minlength=len(self.visible))

    @cached_property
    def others(self) -> Sparse:
        return self.catalogue.liked[np.arange(len(self.catalogue.users)) != self.user]

    @property
    def everyone(self) -> Sparse:
        return sp.vstack([self.others, self.row], format="csr")


@dataclass(frozen=True)
class Scored:
    """A score for each item, and a function that puts the reason for one into words."""

    scores: Floats
    reason: Callable[[int], str]


Method: TypeAlias = Callable[[Query], Scored]


def als(query: Query) -> Scored:
    # One factorisation serves every user, unless some of this one's cells must stay out of it.
    shared = query.visible.all()
    model, factors = (
        _shared_factors(query.catalogue, query.seed)
        if shared
        else _factors(query.others, query.seed)
    )
    return _through(model.links(factors, query.own, query.visible), query, query.row)


@lru_cache(maxsize=1)
def _shared_factors(catalogue: Catalogue, seed: int) -> tuple[ImplicitAls, Floats]:
    return _factors(catalogue.liked, seed)


def _factors(liked: Sparse, seed: int) -> tuple[ImplicitAls, Floats]:
    # The usual penalty would shrink the factors of a tiny folder to nothing.
    model = ImplicitAls(penalty=min(ImplicitAls.penalty, 1 + liked.nnz**0.5 / 4))
    # Someone with one like links no two items, and they are often half of all users.
    return model, model.factorise(liked[liked.sum(axis=1) > 1], seed)


def user_user(query: Query) -> Scored:
    visible = Sparse(query.others.multiply(query.visible))
    return _through(UserUser().links(visible, query.others), query, unit_rows(query.row))


def item_item(query: Query) -> Scored:
    matrix = query.everyone if query.keep_row else query.others
    return _through(ItemItem().links(matrix, matrix), query, query.row)


def svd(query: Query) -> Scored:
    links = (
        _shared_axes(query.catalogue, query.seed)
        if np.array_equal(query.own, np.sort(query.stored))
        else TruncatedSvd().links(query.everyone, query.seed)
    )
    return _through(links, query, query.row)


@lru_cache(maxsize=1)
def _shared_axes(catalogue: Catalogue, seed: int) -> Links:
    return TruncatedSvd().links(catalogue.liked, seed)


def content(query: Query) -> Scored:
    """The mean cosine with the user's items, in the space of their traits."""
    if query.catalogue.traits.is_empty():
        noun = query.catalogue.nouns.item
        raise InputError(f"the content method needs {noun} profiles with categories, and has none")
    space = Content.of(query.catalogue, query.seed)
    taste = space.centre(query.own)
    return Scored(
        space.points @ taste,
        lambda item: _because("shares", space.named(space.points[item].toarray() * taste)),
    )


def popular(query: Query) -> Scored:
    fans = query.popularity
    return Scored(fans, lambda item: f"liked by {fans[item]:,.0f} of the other users")


def _through(links: Links, query: Query, row: Sparse) -> Scored:
    return Scored(
        links.scores(row)[0],
        lambda item: goes_with(query, links.parts(query.own, np.array([item]))[:, 0]),
    )


def goes_with(query: Query, parts: Floats) -> str:
    """A reason that names those of the user's items with the largest parts in a score."""
    return _because("goes with", list(map(query.catalogue.name_of, query.own[leading(parts)])))


def _because(verb: str, causes: list[str]) -> str:
    return f"{verb} {'; '.join(causes)}" if causes else "nothing in the history points to it"


METHODS: dict[str, Method] = {
    "als": als,
    "user-user": user_user,
    "item-item": item_item,
    "svd": svd,
    "content": content,
    "popular": popular,
}
