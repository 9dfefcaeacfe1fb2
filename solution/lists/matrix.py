"""The methods on the matrix of `visits`, where some of a user's columns may be erased."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
import scipy.sparse as sp

from features.arrays import Flags, Floats
from features.catalogue import Catalogue
from features.errors import InputError
from features.matrices import Sparse, identity
from features.visit_data import VisitData, raw_names
from solution.fits import answer
from solution.lists.query import Query, Scored, by_item_cosine, by_popularity, goes_with
from solution.pipeline import Pipeline
from solution.predictor import SCORE
from solution.top_k.content import no_traits
from solution.top_k.factors import Als
from solution.visits import course


def als(query: Query) -> Scored:
    # One factorisation serves every user, unless some of this one's cells must stay out of it.
    model, factors = (
        _shared_factors(query.catalogue, query.seed)
        if query.visible.all()
        else _factors(_others(query), query.seed)
    )
    shown = factors[query.visible]
    parts = model.parts(shown.T @ shown, factors[query.own], factors)
    return Scored(parts.sum(axis=0, dtype=float), lambda items: goes_with(query, parts[:, items]))


@lru_cache(maxsize=1)
def _shared_factors(catalogue: Catalogue, seed: int) -> tuple[Als, Floats]:
    return _factors(catalogue.liked, seed)


def _factors(liked: Sparse, seed: int) -> tuple[Als, Floats]:
    model = Als().suited_to(liked)
    return model, model.item_factors(liked, seed)


def user_user(query: Query) -> Scored:
    others = _others(query)
    return _summed(query, course.user_user, Sparse(others.multiply(query.visible)), others)


def item_item(query: Query) -> Scored:
    matrix = _everyone(query) if query.keep_row else _others(query)
    return _summed(query, course.item_item, matrix, matrix)


def svd(query: Query) -> Scored:
    axes = (
        _shared_axes(query.catalogue, query.seed)
        if np.array_equal(query.own, np.sort(query.stored))
        else course.TruncatedSvd().axes(_everyone(query), query.seed)
    )
    parts = course.latent_factors(_single_visits(query), axes)
    return Scored(parts.sum(axis=0), lambda items: goes_with(query, parts[:, items]))


@lru_cache(maxsize=1)
def _shared_axes(catalogue: Catalogue, seed: int) -> Floats:
    return course.TruncatedSvd().axes(catalogue.liked, seed)


def content(query: Query) -> Scored:
    raise no_traits(query.catalogue.nouns)


def popular(query: Query) -> Scored:
    return Scored(query.popularity(np.arange(len(query.visible))), partial(by_popularity, query))


def by_predictor(pipeline: Pipeline, name: str, erased: Flags, query: Query) -> Scored:
    """Only the erased columns are scored."""
    others, row = _others(query).astype(np.float32), _row(query)[:, ~erased].astype(np.float32)
    if erased.all() or not erased.any() or others.shape[0] < 2:
        raise InputError(
            "a visits predictor learns from other users how the erased columns follow from the "
            "rest: it needs some users, and --among with some of the columns"
        )
    names = query.catalogue.items["name"].gather(np.argsort(~erased, kind="stable"))
    data = VisitData(others[:, ~erased], others[:, erased].toarray(), row, raw_names(names))
    scores = np.full(len(erased), np.nan)
    fitted, required = pipeline.fit_member(name, data), name in pipeline.plugged_predictors
    scores[erased] = answer(name, fitted, data, row, required)[SCORE].ravel()
    return Scored(scores, partial(by_item_cosine, query))


def _summed(query: Query, method: Callable[..., Floats], others: Sparse, whole: Sparse) -> Scored:
    """A row's scores are the sum of its single visits', up to a factor."""
    return Scored(
        method(_row(query), others, whole)[0],
        lambda items: goes_with(query, method(_single_visits(query), others, whole[:, items])),
    )


def _single_visits(query: Query) -> Sparse:
    return identity(len(query.visible))[query.own].astype(float)


def _row(query: Query) -> Sparse:
    return Sparse(np.bincount(query.own, minlength=len(query.visible))[None], dtype=np.float64)


def _others(query: Query) -> Sparse:
    return query.catalogue.liked[np.arange(len(query.catalogue.users)) != query.user]


def _everyone(query: Query) -> Sparse:
    return sp.vstack([_others(query), _row(query)], format="csr")


METHODS: dict[str, Callable[[Query], Scored]] = {
    "als": als,
    "user-user": user_user,
    "item-item": item_item,
    "svd": svd,
    "content": content,
    "popular": popular,
}
