"""The XGBoost meta-learner. It starts from the blend, and learns from out-of-fold rows only."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np

from features.arrays import Columns, Floats
from features.builders.assemble import feature_matrix
from solution.evidence import BELIEF, Evidence, Stack
from solution.predictor import SCORE
from solution.ratings.blend import StarBlend
from solution.ratings.decisions import best_expected, needs_chances, offered_chances
from solution.settings import Range
from solution.weighting import blend_weights, blended
from validation.metrics import Metric
from validation.splits import random_rows

if TYPE_CHECKING:
    import xgboost

LEAST_ROWS = 500
STOPPING_SHARE = 0.15
MOST_ROUNDS = 2000
BLEND = "predictions.blend"


@dataclass(frozen=True)
class MetaLearner:
    depth: Annotated[int, Range(2, 10)] = 5
    leaf_weight: Annotated[float, Range(1.0, 2000.0, log=True)] = 100.0
    feature_share: Annotated[float, Range(0.1, 1.0)] = 0.4
    row_share: Annotated[float, Range(0.3, 1.0)] = 0.7
    penalty: Annotated[float, Range(1.0, 5000.0, log=True)] = 200.0
    learning_rate: Annotated[float, Range(0.005, 0.5, log=True, searched=False)] = 0.03

    builds_features: ClassVar[bool] = True

    def fit(self, evidence: Evidence, truth: Floats, metric: Metric, seed: int) -> Stack:
        if len(truth) < LEAST_ROWS:
            return StarBlend().fit(evidence, truth, metric, seed)
        import xgboost

        weights = blend_weights(evidence.scores, truth, evidence.cases.weights)
        classify = needs_chances(metric)
        names = list(_inputs(evidence.take(np.arange(1)), weights))

        def table(rows: Evidence) -> tuple[Floats, Floats | None]:
            columns = _inputs(rows, weights)
            start: Floats | None = columns[BLEND]
            if classify:
                chances = offered_chances(rows)
                start = None if chances is None else np.log(chances + 1e-6)
            return feature_matrix(columns, names, len(rows.cases)), start

        def labelled(rows: Any, like: xgboost.DMatrix | None = None) -> xgboost.DMatrix:
            part = evidence.take(rows)
            matrix, start = table(part)
            return xgboost.QuantileDMatrix(
                matrix,
                truth[rows].round() - 1 if classify else truth[rows],
                weight=part.cases.weights / evidence.cases.weights.mean(),
                base_margin=start,
                ref=like,
                max_bin=64,
            )

        stopping = random_rows(len(truth), STOPPING_SHARE, seed)
        training = labelled(np.delete(np.arange(len(truth)), stopping))
        booster = self._train(training, labelled(stopping, training), classify, seed)

        def decide(asked: Evidence) -> Columns:
            matrix, start = table(asked)
            answer = booster.inplace_predict(matrix, base_margin=start)
            if classify:
                return best_expected(answer.reshape(-1, 5), metric, asked.cases)
            return dict.fromkeys((SCORE, BELIEF), answer.ravel().clip(1, 5))

        return Stack(decide, weights, _importance(booster, names))

    def _train(
        self, training: "xgboost.DMatrix", stopping: "xgboost.DMatrix", classify: bool, seed: int
    ) -> "xgboost.Booster":
        import xgboost

        parameters: dict[str, Any] = {
            "max_depth": self.depth,
            "min_child_weight": self.leaf_weight,
            "colsample_bytree": self.feature_share,
            "subsample": self.row_share,
            "lambda": self.penalty,
            "eta": self.learning_rate,
            "max_bin": 64,
            "seed": seed,
        }
        if classify:
            # A round grows five trees, and its loss is flatter, so it takes longer steps.
            parameters |= {"objective": "multi:softprob", "num_class": 5}
            parameters |= {
                "eta": min(4 * self.learning_rate, 1),
                "min_child_weight": self.leaf_weight / 4,
            }
        patience = max(round(1.2 / parameters["eta"]), 3)
        stop = xgboost.callback.EarlyStopping(rounds=patience, save_best=True)
        evals = [(stopping, "stopping")]
        return xgboost.train(
            parameters, training, MOST_ROUNDS, evals=evals, callbacks=[stop], verbose_eval=False
        )


def _inputs(evidence: Evidence, weights: dict[str, float]) -> Columns:
    """The features, the blend, and how each predictor departs from it."""
    blend = blended(evidence.scores, weights)
    columns = {BLEND: blend, **evidence.features}
    for predictor, outputs in evidence.predictions.items():
        for name, values in outputs.items():
            columns[f"predictions.{predictor}.{name}"] = values - blend if name == SCORE else values
    return columns


def _importance(booster: "xgboost.Booster", names: list[str]) -> dict[str, float]:
    """Each feature group's share of the gain."""
    gains: dict[str, Any] = booster.get_score(importance_type="total_gain")
    shares = Counter[str]()
    for feature, gain in gains.items():
        shares[names[int(feature[1:])].split(".")[0]] += gain / sum(gains.values())
    return dict(shares.most_common())
