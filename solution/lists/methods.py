"""The ways to score every business for one user, each with its account of a score."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
import scipy.sparse as sp

from features.arrays import Flags, Floats, Integers
from features.directory import Directory
from features.errors import InputError
from features.matrices import Sparse, unit_rows
from solution.links import Links
from solution.lists.content import Content
from solution.lists.ranking import leading
from solution.visits.als import ImplicitAls
from solution.visits.course import ItemItem, TruncatedSvd, UserUser


@dataclass(frozen=True, eq=False)
class Query:
    """`user` is a row of the directory, or None for someone new, and `liked` their businesses.

    The user's cells outside the `visible` columns count as unknown. `keep_row` counts the user
    among a business's visitors in its cosine with another.
    """

    directory: Directory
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
    def others(self) -> Sparse:
        return self.directory.liked[np.arange(len(self.directory.users)) != self.user]

    @property
    def everyone(self) -> Sparse:
        return sp.vstack([self.others, self.row], format="csr")


@dataclass(frozen=True)
class Scored:
    """A score for each business, and a function that puts the reason for one into words."""

    scores: Floats
    reason: Callable[[int], str]


Method: TypeAlias = Callable[[Query], Scored]


def als(query: Query) -> Scored:
    others = query.others
    # The usual penalty would shrink the factors of a tiny folder to nothing.
    model = ImplicitAls(penalty=min(ImplicitAls.penalty, 1 + others.nnz**0.5 / 4))
    # Someone with one visit links no two businesses, and they are half of a review table's users.
    factors = model.factorise(others[others.sum(axis=1) > 1], query.seed)
    return _through(model.links(factors, query.own, query.visible), query, query.row)


def user_user(query: Query) -> Scored:
    visible = Sparse(query.others.multiply(query.visible))
    return _through(UserUser().links(visible, query.others), query, unit_rows(query.row))


def item_item(query: Query) -> Scored:
    matrix = query.everyone if query.keep_row else query.others
    return _through(ItemItem().links(matrix, matrix), query, query.row)


def svd(query: Query) -> Scored:
    return _through(TruncatedSvd().links(query.everyone, query.seed), query, query.row)


def content(query: Query) -> Scored:
    """The mean cosine with the user's businesses, in the space of their traits."""
    if query.directory.traits.is_empty():
        raise InputError("the content method needs business profiles, and this folder has none")
    space = Content.of(query.directory, query.seed)
    taste = space.centre(query.own)
    return Scored(
        space.points @ taste,
        lambda business: _because("shares", space.named(space.points[business].toarray() * taste)),
    )


def popular(query: Query) -> Scored:
    fans = query.others.sum(axis=0)
    return Scored(fans, lambda business: f"liked by {fans[business]:,.0f} of the other users")


def _through(links: Links, query: Query, row: Sparse) -> Scored:
    """The reason names the user's businesses that add most to the score."""

    def reason(business: int) -> str:
        behind = query.own[leading(links.parts(query.own, np.array([business]))[:, 0])]
        return _because("goes with", [query.directory.name_of(code) for code in behind])

    return Scored(links.scores(row)[0], reason)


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
