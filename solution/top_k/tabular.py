"""A log as a table to learn from: users' candidates, and which of them were hidden answers."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from features.arrays import Columns, Integers
from features.columns import ITEM
from features.log import Log
from features.matrices import Sparse
from solution.predictor import Context, Learn, Predict
from solution.stacking import CANDIDATES, FEATURES, take
from solution.top_k.neighbours import GraphFilter
from solution.top_k.retrieval import retrieve, shortlist
from solution.top_k.scores import Lists
from validation.ranking import hits
from validation.sampling import fewer_misses
from validation.splitters.interactions import LatestInteractions, RandomInteractions

RETRIEVER = "graph"
MOST_MISSES = 100_000


def fit_table(learn: Learn, data: Log, context: Context) -> Predict:
    splitter = LatestInteractions() if data.dated else RandomInteractions()
    (fold,) = splitter.folds(replace(data, unlabelled=data.unlabelled.clear()), 1, context.seed)
    earlier, graph = (GraphFilter().fit(log, context) for log in (fold.train, data))
    candidates, features = _describe(earlier, fold.train, context, fold.queries)
    labels = hits(fold.truth, candidates)
    kept = fewer_misses(labels, ~labels & (candidates >= 0), MOST_MISSES, context.seed)
    regress = learn(take(features, kept), labels[kept].astype(np.float32))

    def predict(users: pl.DataFrame) -> Sparse:
        candidates, features = _describe(graph, data, context, users)
        scores = regress({name: each.ravel() for name, each in features.items()}, candidates.size)
        return Lists(candidates, scores.reshape(candidates.shape)).matrix(data.shape[1])

    return predict


def _describe(
    graph: Predict, data: Log, context: Context, users: pl.DataFrame
) -> tuple[Integers, Columns]:
    lists = {RETRIEVER: retrieve(RETRIEVER, graph, data, users)}
    columns = shortlist(lists, context.builders, data, users)
    own = {f"{RETRIEVER}.{name}": values for name, values in columns[RETRIEVER].items()}
    candidates: Any = columns[CANDIDATES][ITEM]
    return candidates, own | columns[FEATURES]
