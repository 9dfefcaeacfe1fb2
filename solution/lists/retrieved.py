"""Any retriever as a top-list method. It is fitted once, and scores users in batches."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from features.arrays import Integers
from features.builders.assemble import Builder
from features.columns import ITEM, TIME, USER
from features.ids import CODE
from features.log import Log
from features.matrices import CELLS_AT_ONCE, Sparse
from solution.lists.content import Content
from solution.lists.query import Query, Scored, because, by_item_cosine, by_popularity, goes_with
from solution.predictor import Context, Predict, Predictor
from solution.top_k.content import ContentBased
from solution.top_k.counts import Popular
from solution.top_k.factors import Als, TruncatedSvd
from solution.top_k.neighbours import UserUser
from solution.top_k.retrieval import as_scores

Reasons: TypeAlias = Callable[[Query, Integers], list[str]]


def by_retriever(
    model: Predictor,
    fitted: Predict | None,
    log: Log,
    queries: Sequence[Query],
    builders: Mapping[str, Builder] | None = None,
) -> Iterator[Scored]:
    """`fitted` is the model as fitted on `log`, if that is at hand."""

    def fit(data: Log) -> Predict:
        return model.fit(data, Context(queries[0].seed, builders or {}))

    if any(query.user is None or len(query.own) > len(query.stored) for query in queries):
        for query in queries:
            yield from _scored(model, fit(own := _with_likes(log, query)), own, [query])
    elif queries:
        yield from _scored(model, fitted or fit(log), log, queries)


def _scored(
    model: Predictor, fitted: Predict, log: Log, queries: Sequence[Query]
) -> Iterator[Scored]:
    reasons, size = _reasons(model, fitted, log), max(CELLS_AT_ONCE // log.shape[1], 1)
    for start in range(0, len(queries), size):
        batch = queries[start : start + size]
        users = pl.DataFrame({USER: [_code(log, query) for query in batch]}, {USER: CODE})
        shape = (len(batch), log.shape[1])
        scores = np.broadcast_to(as_scores("--method", fitted(users), shape).dense(), shape)
        for query, row in zip(batch, scores, strict=True):
            yield Scored(row[:-1].astype(float), partial(reasons, query))


def _code(log: Log, query: Query) -> int:
    return log.shape[0] - 1 if query.user is None else query.user


def _with_likes(log: Log, query: Query) -> Log:
    """A like replaces whatever rating the user gave, and is as late as any row."""
    items = pl.Series(ITEM, np.setdiff1d(query.own, query.stored), CODE)
    rows = items.to_frame().with_columns(pl.lit(_code(log, query), CODE).alias(USER))
    if log.dated:
        rows = rows.join(log.known.select(pl.max(TIME)), how="cross")
    return replace(log, known=pl.concat([log.known, rows], how="diagonal"))


def _reasons(model: Predictor, fitted: Any, log: Log) -> Reasons:
    match model:
        case Als():
            factors, als = fitted.items, model.suited_to(log.matrix)
            parts = partial(als.parts, factors.T @ factors)
            return lambda query, items: goes_with(query, parts(factors[query.own], factors[items]))
        case TruncatedSvd():
            return _through(fitted.items, fitted.items.T)
        case UserUser():
            return _through(fitted.inward, Sparse(fitted.outward.T).T)
        case ContentBased():
            return _by_traits
        case Popular():
            return by_popularity
    return by_item_cosine


def _through(inward: Any, outward: Any) -> Reasons:
    """What each of a user's items adds to each candidate is a cell of `inward @ outward`."""

    def reasons(query: Query, items: Integers) -> list[str]:
        return goes_with(query, Sparse(inward[query.own] @ outward[:, items]).toarray())

    return reasons


def _by_traits(query: Query, items: Integers) -> list[str]:
    space = Content.of(query.catalogue, query.seed)
    shared = space.points[items].toarray() * space.centre(query.own)
    return [because("shares", space.named(strengths)) for strengths in shared]
