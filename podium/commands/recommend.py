"""`podium recommend`: the businesses that one user should try next."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from features.arrays import Flags, Integers
from features.columns import BUSINESS
from features.directory import Directory
from features.errors import InputError, choose
from podium.directories import read_directory
from podium.options import Options
from podium.tasks import detect, load_task
from solution.lists.methods import METHODS, Method, Query, Scored
from solution.lists.predicted import by_predictor
from solution.lists.ranking import adventurous, best
from solution.predictor import Context

PREDICTOR_PREFIX = "predictor:"


@dataclass(frozen=True)
class Suggestion:
    """`business` is an id, or a column of the matrix, counted from one."""

    business: int | str
    name: str
    score: float
    reason: str


@dataclass(frozen=True)
class Recommendations:
    user: int | str | None
    method: str
    recommendations: list[Suggestion]
    notes: list[str]


def recommend(
    folder: Path,
    options: Options,
    *,
    user: int | str | None,
    liked: Sequence[int | str],
    method: str | None,
    top: int,
    among: str | None,
    full_cosine: bool,
    explore: bool,
) -> Recommendations:
    if user is None and not liked:
        raise InputError("name a user with --user, or businesses that someone likes with --liked")
    require_top(top)
    directory = read_directory(folder, options)
    code = None if user is None else directory.find_user(user)
    rated = own = directory.find_businesses(liked)
    if code is not None:
        rated = np.union1d(rated, directory.rated[[code]].indices)
        own = np.union1d(own, directory.liked[[code]].indices)
    erased = _columns(among, directory)
    visible = ~erased | full_cosine
    query = Query(directory, code, own, visible, keep_row=full_cosine, seed=options.seed)

    method, notes = (method, []) if method else _default_method(query)
    score = METHODS.get(method) or _predictor_method(folder, options, method, erased)
    # The matrices are thin, so more threads only wait for each other, and change the last bits.
    with threadpool_limits(1):
        scored = score(query)
    allowed = (erased | (among is None)) & np.isfinite(scored.scores)
    candidates = np.setdiff1d(np.flatnonzero(allowed), rated)
    picks = (
        adventurous(scored.scores, candidates, top, directory, query.own)
        if explore
        else best(scored.scores, candidates, top)
    )
    if visited := erased[rated].sum():
        notes.append(f"Left out {visited:,} of columns {among}, which the user has visited.")
    if len(picks) < top:
        notes.append("No other business is left to suggest.")
    user = None if code is None else directory.users[code]
    return Recommendations(user, method, suggestions(directory, scored, picks), notes)


def suggestions(directory: Directory, scored: Scored, picks: Integers) -> list[Suggestion]:
    return [
        Suggestion(directory.id_of(pick), directory.name_of(pick), score, scored.reason(pick))
        for pick, score in zip(picks.tolist(), scored.scores[picks].tolist(), strict=True)
    ]


def require_top(top: int) -> None:
    if top < 1:
        raise InputError(f"--top must be at least 1, and is {top}")


def _predictor_method(folder: Path, options: Options, name: str, erased: Flags) -> Method:
    """A predictor of the task. The prefix reaches those whose name a top-list method has too."""
    task = load_task(detect(folder, options.task))
    bare = name.removeprefix(PREDICTOR_PREFIX)
    if bare not in task.predictors:
        listed = [PREDICTOR_PREFIX * (each in METHODS) + each for each in task.predictors]
        choose(dict.fromkeys([*METHODS, *listed]), name, "method")
    model, context = task.predictors[bare], Context(options.seed, task.builders)
    return partial(
        by_predictor, model, context, erased, lambda: task.load(folder, options).test.data
    )


def _columns(among: str | None, directory: Directory) -> Flags:
    numbers = np.arange(len(directory.businesses)) + 1
    if among is None:
        return np.zeros(len(numbers), bool)
    if not directory.is_matrix:
        raise InputError("--among names columns of a matrix, and this folder holds ratings")
    ends = re.fullmatch(r"(\d{1,9})-(\d{1,9})", str(among).strip())
    if not ends or not 1 <= int(ends[1]) <= int(ends[2]) <= len(numbers):
        raise InputError(f"--among must be FIRST-LAST within 1-{len(numbers)}, and is {among!r}")
    return (int(ends[1]) <= numbers) & (numbers <= int(ends[2]))


def _default_method(query: Query) -> tuple[str, list[str]]:
    """The usual method needs another user who liked one of these businesses, and something else."""
    if (query.others[query.others[:, query.own].sum(axis=1) > 0].sum(axis=1) > 1).any():
        return "als", []
    if query.directory.traits[BUSINESS].is_in(query.own.tolist()).any():
        return "content", ["No other user links these businesses to more, so their traits decide."]
    return "popular", ["There is no history to go on, so these are the most popular."]
