"""Anything with scikit-learn's `fit` and `predict`, as a predictor over Podium's features."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from features.arrays import Columns, Floats
from features.builders.assemble import feature_matrix
from features.dataset import Data, Dataset
from features.errors import InputError
from features.log import Log
from features.scale import BINARY, Scale
from features.visit_data import VisitData
from solution.predictor import Context, Predict, Regress, UsesFeatures
from solution.ratings import tabular as ratings
from solution.top_k import tabular as top_k
from solution.visits import tabular as visits

TABLES: dict[type, Any] = {
    Dataset: ratings.fit_table,
    VisitData: visits.fit_table,
    Log: top_k.fit_table,
}


@dataclass(frozen=True)
class Estimator(UsesFeatures):
    """Each fit trains a copy of `model` on features that were made without the rows' answers.

    A missing value becomes its column's mean. A classifier with `predict_proba` learns the levels
    of the scale, and answers with their expected value.
    """

    model: Any

    def __post_init__(self) -> None:
        has_methods = all(hasattr(self.model, method) for method in ("fit", "predict"))
        if isinstance(self.model, type) or not has_methods:
            raise TypeError("Estimator takes an object with fit and predict, such as Ridge()")

    def fit(self, data: Data, context: Context) -> Predict:
        scale = BINARY if isinstance(data, Log) else data.scale
        return TABLES[type(data)](partial(self._learn, scale, context.seed), data, context)

    def _learn(self, scale: Scale, seed: int, features: Columns, labels: Floats) -> Regress:
        if not len(labels) or labels.min() == labels.max():  # A classifier would refuse these.
            return lambda columns, rows: np.full(rows, labels.max(initial=scale.low))
        model, names = _seeded(self.model, seed), list(features)
        means = np.ma.masked_invalid(feature_matrix(features, names, len(labels))).mean(axis=0)
        means, classifies = means.filled(0).astype(np.float32), hasattr(model, "predict_proba")

        def table(columns: Columns, rows: int) -> Floats:
            matrix = feature_matrix(columns, names, rows)
            return np.where(np.isnan(matrix), means, matrix)

        levels, classes = np.unique(scale.nearest(labels), return_inverse=True)
        with _blaming(model):
            model.fit(table(features, len(labels)), classes if classifies else labels.copy())

        def regress(columns: Columns, rows: int) -> Floats:
            if not rows:
                return np.empty(0)
            with _blaming(model):
                if classifies:
                    return model.predict_proba(table(columns, rows)) @ scale.values[levels]
                return np.reshape(model.predict(table(columns, rows)), rows)

        return regress


def _seeded(model: Any, seed: int) -> Any:
    """A copy whose unset seeds are the run's, so that the same run gives the same bytes."""
    model = copy.deepcopy(model)
    parameters = model.get_params() if hasattr(model, "set_params") else {}
    unset = [name for name, v in parameters.items() if name.endswith("random_state") and v is None]
    if unset:
        model.set_params(**dict.fromkeys(unset, seed))
    return model


@contextmanager
def _blaming(model: Any) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = f"{type(model).__name__} failed with {type(error).__name__}: {error}"
        raise InputError(cause) from error
