"""The XGBoost meta-learner. It starts from the blend, and learns from out-of-fold rows only."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np

from features.arrays import Columns, Floats, Integers
from features.builders.assemble import feature_matrix
from solution.evidence import BELIEF, Evidence, Stack
from solution.predictor import SCORE
from solution.ratings.blend import StarBlend
from solution.ratings.decisions import best_expected, needs_chances, offered_chances
from solution.settings import Range
from solution.trees import group_shares
from solution.weighting import blend_weights, blended
from validation.metrics import Metric
from validation.splits import k_fold

if TYPE_CHECKING:
    from xgboost import Booster, DMatrix

LEAST_ROWS = 500
STOPPING_PARTS = 6
# Rounds times the learning rate: the most to take, and how much may pass with no gain.
MOST_TRAVEL, PATIENCE = 30, 1.2
# Beyond so many rows the steps lengthen, since the time grows and the risk of overfitting falls.
LONGER_STEPS_FROM = 150_000
BINS = 64
# XGBoost is quicker and smaller on a full table, and a split can still set these values apart.
MISSING = -1e9
BLEND = "predictions.blend"


@dataclass(frozen=True)
class MetaLearner:
    """The mean of `bags` boosters, each stopped early on a part of the rows of its own.

    They run side by side on one thread each. One booster on many threads would be no better, and
    its spinning threads slow to a crawl on a busy machine.
    """

    depth: Annotated[int, Range(2, 10)] = 6
    leaf_weight: Annotated[float, Range(1.0, 2000.0, log=True)] = 150.0
    feature_share: Annotated[float, Range(0.1, 1.0)] = 0.4
    row_share: Annotated[float, Range(0.3, 1.0)] = 0.7
    penalty: Annotated[float, Range(1.0, 5000.0, log=True)] = 300.0
    learning_rate: Annotated[float, Range(0.005, 0.5, searched=False)] = 0.05
    bags: Annotated[int, Range(1, STOPPING_PARTS, searched=False)] = 2

    builds_features: ClassVar[bool] = True

    def fit(self, evidence: Evidence, truth: Floats, metric: Metric, seed: int) -> Stack:
        if len(truth) < LEAST_ROWS:
            return StarBlend().fit(evidence, truth, metric, seed)
        from xgboost import QuantileDMatrix

        classify = needs_chances(metric)
        weights = blend_weights(evidence.scores, truth, evidence.cases.weights)
        names = list(_inputs(evidence, weights))
        matrix, start = _table(evidence, weights, names, classify)
        labels = truth.round() - 1 if classify else truth
        row_weights = evidence.cases.weights / evidence.cases.weights.mean()

        def labelled(rows: Integers, like: "DMatrix | None" = None) -> "DMatrix":
            margin = None if start is None else start[rows]
            shared: dict[str, Any] = {"ref": like, "max_bin": BINS, "nthread": 1}
            return QuantileDMatrix(
                matrix[rows], labels[rows], weight=row_weights[rows], base_margin=margin, **shared
            )

        def train(bag: int) -> "Booster":
            stopping = k_fold(len(truth), STOPPING_PARTS, seed)[bag]
            training = labelled(np.delete(np.arange(len(truth)), stopping))
            return self._boost(training, labelled(stopping, training), classify, seed + bag)

        with ThreadPoolExecutor(self.bags) as pool:
            boosters = list(pool.map(train, range(self.bags)))

        def decide(asked: Evidence) -> Columns:
            table, margin = _table(asked, weights, names, classify)
            with ThreadPoolExecutor(self.bags) as pool:
                answers = pool.map(lambda b: b.inplace_predict(table, base_margin=margin), boosters)
                answer = np.mean(list(answers), axis=0)
            if classify:
                return best_expected(answer.reshape(-1, 5), metric, asked.cases)
            return dict.fromkeys((SCORE, BELIEF), answer.ravel().clip(1, 5))

        gains: list[Any] = [booster.get_score(importance_type="total_gain") for booster in boosters]
        named = ((names[int(key[1:])], gain) for bag in gains for key, gain in bag.items())
        return Stack(decide, weights, group_shares(named))

    def _boost(
        self, training: "DMatrix", stopping: "DMatrix", classify: bool, seed: int
    ) -> "Booster":
        import xgboost

        # With five classes a round grows five trees on a flatter loss, so it takes longer steps.
        stride = 4 if classify else 1
        step = min(
            self.learning_rate * stride * max(training.num_row() / LONGER_STEPS_FROM, 1), 0.5
        )
        parameters = {
            **({"objective": "multi:softprob", "num_class": 5} if classify else {}),
            "max_depth": self.depth,
            "min_child_weight": self.leaf_weight / stride,
            "colsample_bytree": self.feature_share,
            "subsample": self.row_share,
            "lambda": self.penalty,
            "eta": step,
            "max_bin": BINS,
            "seed": seed,
            "nthread": 1,
        }
        stop = xgboost.callback.EarlyStopping(rounds=max(round(PATIENCE / step), 8), save_best=True)
        evals = [(stopping, "stopping")]
        return xgboost.train(
            parameters,
            training,
            round(MOST_TRAVEL / step),
            evals=evals,
            callbacks=[stop],
            verbose_eval=False,
        )


def _inputs(evidence: Evidence, weights: dict[str, float]) -> Columns:
    """The features, the blend, and how each predictor departs from it."""
    blend = blended(evidence.scores, weights)
    columns = {BLEND: blend, **evidence.features}
    for predictor, outputs in evidence.predictions.items():
        for name, values in outputs.items():
            columns[f"predictions.{predictor}.{name}"] = values - blend if name == SCORE else values
    return columns


def _table(
    evidence: Evidence, weights: dict[str, float], names: list[str], classify: bool
) -> tuple[Floats, Floats | None]:
    """The inputs as a matrix, and the margin from which the trees start."""
    columns = _inputs(evidence, weights)
    matrix = feature_matrix(columns, names, len(evidence.cases))
    matrix[np.isnan(matrix)] = MISSING
    if not classify:
        return matrix, columns[BLEND]
    chances = offered_chances(evidence)
    return matrix, None if chances is None else np.log(chances + 1e-6)
