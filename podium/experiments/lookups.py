"""Another tool's predictions, as the fitted predictor of one planned fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from features.arrays import Floats
from features.columns import USER
from features.log import Log
from features.matrices import identity
from podium.experiments.folds import PlannedFit
from solution.predictor import Predict
from solution.top_k.scores import Lists, SparseProduct

Given = list[tuple[PlannedFit, Any]]  # Of two answers to one query, the later counts.


@dataclass(frozen=True, eq=False)
class _InOrder:
    """A fit is asked once, about its first so many unlabelled rows."""

    values: Floats

    def __call__(self, queries: Any) -> Floats:
        return self.values[: queries.shape[0]]


def by_position(fit: PlannedFit, given: Given) -> Predict:
    values = np.full((fit.data.unlabelled.shape[0], *fit.data.target.shape[1:]), np.nan)
    for source, answers in given:
        places = source.rows + (0 if source.data is fit.data else len(fit.rows))
        is_asked = places < len(values)
        values[places[is_asked]] = answers[is_asked]
    return _InOrder(values)


def by_user(fit: PlannedFit, given: Given) -> Predict:
    assert isinstance(fit.data, Log), "the kind decides the type of its data"
    (users, items), length = fit.data.shape, given[0][1].shape[1]
    codes = np.full((users, length), -1, np.int32)
    for source, lists in given:
        codes[source.queries[USER].to_numpy()] = lists
    scores = np.broadcast_to(1 / np.arange(1, length + 1, dtype=np.float32), codes.shape)
    return SparseProduct(Lists(codes, scores).matrix(items), identity(items))
