"""`podium recommend`: the items that a user should try next."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from features.arrays import Flags
from features.catalogue import Catalogue
from features.columns import ITEM
from features.dataset import Dataset
from features.errors import InputError, choose
from podium.commands.lists import Source, Suggestion, as_table, require_top, suggestions
from podium.display.results import Result, Table
from podium.execution.plugins import blaming_plugins
from podium.experiments.configuration import make_pipeline
from podium.options import Options
from solution.lists.methods import METHODS, Method, Query
from solution.lists.predicted import by_rating_model, by_visit_predictor
from solution.lists.ranking import best, maximal_marginal_relevance
from solution.ratings.model import RatingModel

PREDICTOR_PREFIX = "predictor:"
SAVED_MODEL = "model"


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
    erased = _columns(request.among, catalogue)
    # The matrices are thin, so more threads only wait for each other, and change the last bits.
    with threadpool_limits(1), blaming_plugins(options.plugins):
        named = _method(source, request.method, erased) if request.method else None
        return [_list(catalogue, user, request, named, erased, options.seed) for user in users]


def _list(
    catalogue: Catalogue,
    user: int | None,
    request: Request,
    named: Method | None,
    erased: Flags,
    seed: int,
) -> Recommendations:
    rated = own = catalogue.find_items(request.liked)
    if user is not None:
        rated = np.union1d(rated, catalogue.rated[[user]].indices)
        own = np.union1d(own, catalogue.liked[[user]].indices)
    query = Query(catalogue, user, own, ~erased | request.full_cosine, request.full_cosine, seed)
    method, notes = (request.method, []) if request.method else _default_method(query)
    scored, top = (named or METHODS[method])(query), request.top
    allowed = (erased | (request.among is None)) & np.isfinite(scored.scores)
    candidates = np.setdiff1d(np.flatnonzero(allowed), rated)
    picks = (
        maximal_marginal_relevance(scored.scores, candidates, top, catalogue, query.own)
        if request.explore
        else best(scored.scores, candidates, top)
    )
    if visited := erased[rated].sum():
        notes.append(
            f"Left out {visited:,} of columns {request.among}, which the user has visited."
        )
    if request.liked and method not in METHODS and not catalogue.is_matrix:
        notes.append("A rating predictor does not learn from --liked, so those are only left out.")
    if len(picks) < top:
        notes.append(f"No other {catalogue.nouns.item} is left to suggest.")
    whom = None if user is None else catalogue.users[user]
    return Recommendations(whom, method, suggestions(catalogue, scored, picks), notes)


def _method(source: Source, name: str, erased: Flags) -> Method:
    """The prefix reaches a predictor whose name a top-list method has too."""
    if name in METHODS:
        return METHODS[name]
    competition, bare = source.competition, name.removeprefix(PREDICTOR_PREFIX)
    saved = source.model.fitted if source.model else None
    if saved and name == SAVED_MODEL:
        return partial(by_rating_model, saved)
    if saved and bare in saved.pipeline.predictors:
        alone = RatingModel.alone(saved.pipeline.only([bare]), saved.data)
        return partial(by_rating_model, replace(saved, pipeline=alone.pipeline, stack=alone.stack))
    if bare not in competition.kind.predictors:
        predictors = [*(saved.pipeline.predictors if saved else ()), *competition.kind.predictors]
        listed = [PREDICTOR_PREFIX * (each in METHODS) + each for each in predictors]
        choose(dict.fromkeys([*[SAVED_MODEL] * bool(saved), *METHODS, *listed]), name, "method")
    pipeline = make_pipeline(competition, replace(source.options, predictors=[bare]), [])
    if source.catalogue.is_matrix:
        predictor, context = pipeline.predictors[bare], pipeline.context(bare)
        return partial(by_visit_predictor, predictor, context, erased)
    data = saved.data if saved else competition.split(source.path, source.options).final
    assert isinstance(data, Dataset), "what is no matrix holds ratings"
    return partial(by_rating_model, RatingModel.alone(pipeline, data))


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


def _default_method(query: Query) -> tuple[str, list[str]]:
    """The usual method needs another user who liked one of these items, and something else."""
    catalogue = query.catalogue
    fans = catalogue.fans[query.own].indices
    if (np.diff(catalogue.liked.indptr)[fans[fans != query.user]] > 1).any():
        return "als", []
    if catalogue.traits[ITEM].is_in(query.own.tolist()).any():
        note = f"No other user links these {catalogue.nouns.items} to more, so their traits decide."
        return "content", [note]
    return "popular", ["There is no history to go on, so these are the most popular."]
