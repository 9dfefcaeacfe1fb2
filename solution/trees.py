"""Gradient-boosted trees by LightGBM: the settings and the training that both tasks share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from features.arrays import Columns, Floats
from features.builders.assemble import feature_matrix
from solution.settings import Range


@dataclass(frozen=True)
class Trees:
    rounds: Annotated[int, Range(10, 1000, log=True)] = 150
    learning_rate: Annotated[float, Range(0.01, 0.3, log=True)] = 0.06
    leaves: Annotated[int, Range(4, 128, log=True)] = 24
    leaf_rows: Annotated[int, Range(10, 2000, log=True)] = 200
    feature_share: Annotated[float, Range(0.2, 1.0)] = 0.6

    builds_features: ClassVar[bool] = True

    def grow(
        self,
        objective: str,
        features: Columns,
        labels: Floats,
        seed: int,
        weights: Floats | None = None,
    ) -> Callable[[Columns, int], Floats]:
        """Train, and return the function from so many rows of features to predictions."""
        import lightgbm

        names = list(features)
        parameters = {
            "objective": objective,
            "learning_rate": self.learning_rate,
            "num_leaves": self.leaves,
            "min_data_in_leaf": self.leaf_rows,
            "feature_fraction": self.feature_share,
            "lambda_l2": 30,
            "max_bin": 63,
            "seed": seed,
            "num_threads": 1,  # Fits run side by side.
            "force_col_wise": True,  # Otherwise a timing test picks the method.
            "verbose": -1,
        }
        table = lightgbm.Dataset(
            feature_matrix(features, names, len(labels)), labels, weight=weights
        )
        booster = lightgbm.train(parameters, table, self.rounds)

        def predict(columns: Columns, rows: int) -> Floats:
            if not rows:
                return np.empty(0)
            return np.asarray(booster.predict(feature_matrix(columns, names, rows), num_threads=1))

        return predict
