"""Gradient-boosted trees by LightGBM: settings and training, for every kind of task."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np

from features.arrays import Columns, Floats
from features.builders.assemble import feature_matrix
from solution.predictor import UsesFeatures
from solution.settings import Range

if TYPE_CHECKING:
    import lightgbm


@dataclass(frozen=True)
class Grown:
    """Trained trees: a function from so many rows of features to predictions."""

    booster: "lightgbm.Booster"
    names: list[str]

    def __call__(self, columns: Columns, rows: int) -> Floats:
        if not rows:
            return np.empty(0)
        matrix = feature_matrix(columns, self.names, rows)
        return np.asarray(self.booster.predict(matrix, num_threads=1))

    @property
    def stored(self) -> dict[str, Any]:
        return {"trees": self.booster.model_to_string().encode(), "names": self.names}

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> Self:
        from lightgbm import Booster

        return cls(Booster(model_str=stored["trees"].decode()), stored["names"])

    @property
    def importance(self) -> dict[str, float]:
        gains = self.booster.feature_importance("gain").tolist()
        return group_shares(zip(self.names, gains, strict=True))


@dataclass(frozen=True)
class Trees(UsesFeatures):
    rounds: Annotated[int, Range(10, 1000, log=True)] = 150
    learning_rate: Annotated[float, Range(0.01, 0.3, log=True)] = 0.06
    leaves: Annotated[int, Range(4, 128, log=True)] = 24
    leaf_rows: Annotated[int, Range(10, 2000, log=True)] = 200
    feature_share: Annotated[float, Range(0.2, 1.0)] = 0.6

    def grow(
        self,
        objective: str,
        features: Columns,
        labels: Floats,
        seed: int,
        weights: Floats | None = None,
    ) -> Grown:
        import lightgbm

        names = list(features)
        table = lightgbm.Dataset(
            feature_matrix(features, names, len(labels)), labels, weight=weights
        )
        return Grown(lightgbm.train(self.parameters(objective, seed), table, self.rounds), names)

    def parameters(self, objective: str, seed: int) -> dict[str, Any]:
        return {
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


def group_shares(gains: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Each group's share of the gain, the largest first, from features named `group.column`."""
    totals: defaultdict[str, float] = defaultdict(float)
    for feature, gain in gains:
        totals[feature.split(".")[0]] += gain
    used = sorted(filter(totals.get, totals), key=totals.__getitem__, reverse=True)
    return {group: totals[group] / sum(totals.values()) for group in used}
