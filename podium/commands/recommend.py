"""`podium recommend`: the items that a user should try next."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from features.arrays import Flags, Integers
from features.catalogue import Catalogue
from features.columns import ITEM
from features.errors import InputError
from features.matrices import cells_of
from podium.commands.lists import Source, Suggestion, as_table, require_top, suggestions
from podium.commands.methods import SAVED_MODEL, Named, method_named, only_own_predictor
from podium.display.results import Result, Table
from podium.execution.plugins import blaming_plugins
from podium.options import Options
from solution.lists.query import Query, Scored
from solution.lists.ranking import best, maximal_marginal_relevance


@dataclass(frozen=True)
class Recommendations(Result):
    user: int | str | None
    method: str
    recommendations: list[Suggestion]
    notes: list[str]

    def summary(self) -> Iterator[str | Table]:
        who = "someone new" if self.user is None else f"user {self.user}"
        yield f"For {who}, by {self.method}:"
        yield as_table(self.recommendations)
        yield from self.notes


@dataclass(frozen=True)
class ManyRecommendations(Result):
    """A list for each user, in the order in which they were named."""

    lists: list[Recommendations]

    def summary(self) -> Iterator[str | Table]:
        for each in self.lists:
            yield from each.summary()


@dataclass(frozen=True)
class Request:
    """With no `users`, and not `everyone`, the list is for someone new who `liked` some items."""

    users: Sequence[str]
    everyone: bool
    liked: Sequence[str]
    method: str | None
    top: int
    among: str | None
    full_cosine: bool
    explore: bool


def recommend(path: Path, options: Options, request: Request) -> list[Recommendations]:
    if not (request.users or request.everyone or request.liked):
        raise InputError("name a user with --user or --all, or what someone likes with --liked")
    if request.users and request.everyone:
        raise InputError("--all lists every user, so --user has nothing to add")
    require_top(request.top)
    source = Source(path, options)
    catalogue = source.catalogue
    users: list[int | None] = [catalogue.find_user(user) for user in request.users] or [None]
    if request.everyone:
        users = list(range(len(catalogue.users)))
    if source.model and not (request.method or request.liked):
        request = replace(request, method=SAVED_MODEL)
    if source.plugins and not request.method:
        request = replace(request, method=only_own_predictor(source))
    erased = _columns(request.among, catalogue)
    visible, liked = ~erased | request.full_cosine, catalogue.find_items(request.liked)
    queries = [
        Query(catalogue, user, own, visible, request.full_cosine, options.seed)
        for user in users
        for own in [np.union1d(liked, cells_of(catalogue.liked, user))]
    ]
    by_method: dict[str, list[Query]] = {}
    for query in queries:
        by_method.setdefault(request.method or _default_method(query), []).append(query)
    lists = {}
    # The matrices are thin, so more threads only wait for each other, and change the last bits.
    with threadpool_limits(1), blaming_plugins(options.plugins):
        for name, asked in by_method.items():
            named = method_named(source, name, erased, request.top + len(liked))
            notes = _notes(name, named, request, catalogue)
            for query, scored in zip(asked, named.method(asked), strict=True):
                picks, more = _picks(query, scored, request, liked, erased)
                whom = None if query.user is None else catalogue.users[query.user]
                entries = suggestions(catalogue, scored, picks)
                lists[query] = Recommendations(whom, name, entries, [*notes, *more])
    return [lists[query] for query in queries]


def _picks(
    query: Query, scored: Scored, request: Request, liked: Integers, erased: Flags
) -> tuple[Integers, list[str]]:
    catalogue, top, notes = query.catalogue, request.top, []
    rated = np.union1d(liked, cells_of(catalogue.rated, query.user))
    allowed = (erased | (request.among is None)) & np.isfinite(scored.scores)
    allowed[rated] = False
    picks = (
        maximal_marginal_relevance(
            scored.scores, np.flatnonzero(allowed), top, catalogue, query.own
        )
        if request.explore
        else best(scored.scores, np.flatnonzero(allowed), top)
    )
    if visited := erased[rated].sum():
        notes.append(
            f"Left out {visited:,} of columns {request.among}, which the user has visited."
        )
    if len(picks) < top:
        notes.append(f"No other {catalogue.nouns.item} is left to suggest.")
    return picks, notes


def _columns(among: str | None, catalogue: Catalogue) -> Flags:
    numbers = np.arange(len(catalogue.items)) + 1
    if among is None:
        return np.zeros(len(numbers), bool)
    if not catalogue.is_matrix:
        raise InputError("--among names columns of a matrix, and this folder holds ratings")
    ends = re.fullmatch(r"(\d{1,9})-(\d{1,9})", str(among).strip())
    if not ends or not 1 <= int(ends[1]) <= int(ends[2]) <= len(numbers):
        raise InputError(f"--among must be FIRST-LAST within 1-{len(numbers)}, and is {among!r}")
    return (int(ends[1]) <= numbers) & (numbers <= int(ends[2]))


def _default_method(query: Query) -> str:
    """The usual method needs another user who liked one of these items, and something else."""
    catalogue, ends = query.catalogue, query.catalogue.liked.indptr
    for item in query.own:
        fans = cells_of(catalogue.fans, item)
        if ((ends[fans + 1] - ends[fans] > 1) & (fans != query.user)).any():
            return "als"
    return "content" if np.isin(query.own, catalogue.traits[ITEM]).any() else "popular"


def _notes(name: str, named: Named, request: Request, catalogue: Catalogue) -> list[str]:
    if request.liked and not named.learns_likes:
        return ["A fitted model does not learn from --liked, so those are only left out."]
    if name == "content" and not request.method:
        items = catalogue.nouns.items
        return [f"No other user links these {items} to more, so their traits decide."]
    if name == "popular" and not request.method:
        return ["There is no history to go on, so these are the most popular."]
    return []
