"""The XGBoost meta-learner. It starts from the blend, and learns from out-of-fold rows only."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np

from features.arrays import Columns, Floats, Integers
from features.builders.assemble import feature_matrix
from solution.batches import threads_map
from solution.predictor import SCORE, UsesFeatures
from solution.ratings.blend import FittedBlend, RatingBlend
from solution.ratings.decisions import best_guess, needs_probabilities, offered_probabilities
from solution.settings import Range
from solution.stacking import EXPECTED, MetaFeatures, Stack
from solution.trees import group_shares
from solution.weighting import blend_weights, blended
from validation.metrics import Metric
from validation.reweighting import effective_size
from validation.sampling import group_k_fold

if TYPE_CHECKING:
    from xgboost import Booster, DMatrix

# Rows that share an error count as one.
LEAST_ROWS = 500
STOPPING_PARTS = 6
# Rounds times the learning rate: the most to take, and how much may pass with no gain.
MOST_TRAVEL, PATIENCE = 30, 1.2
# A long tail of smaller gains can double the time, for a change in the fourth decimal.
LEAST_GAIN = 1e-4
# Beyond so many rows the steps lengthen, since the time grows and the risk of overfitting falls.
LONGER_STEPS_FROM = 150_000
BINS = 64
# XGBoost is quicker and smaller on a full table, and a split can still set these values apart.
MISSING = -1e9
BLEND = "predictions.blend"


@dataclass(frozen=True)
class MetaLearner(UsesFeatures):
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

    def fit(self, meta: MetaFeatures, truth: Floats, metric: Metric, seed: int) -> Stack:
        groups = np.arange(len(truth)) if meta.cases.groups is None else meta.cases.groups
        if effective_size(np.bincount(groups)) < LEAST_ROWS or len(meta.scale.levels) == 1:
            return RatingBlend().fit(meta, truth, metric, seed)
        from xgboost import QuantileDMatrix

        classes = len(meta.scale.levels) if needs_probabilities(metric) else 0
        weights = blend_weights(meta.scores, truth, meta.cases.weights)
        names = list(_inputs(meta, weights))
        matrix, start = _table(meta, weights, names, metric)
        labels = meta.scale.nearest(truth) if classes else truth / meta.scale.unit
        row_weights = meta.cases.weights / meta.cases.weights.mean()
        parts = group_k_fold(groups, STOPPING_PARTS, seed)

        def labelled(rows: Integers, like: "DMatrix | None" = None) -> "DMatrix":
            margin = None if start is None else start[rows]
            shared: dict[str, Any] = {"ref": like, "max_bin": BINS, "nthread": 1}
            return QuantileDMatrix(
                matrix[rows], labels[rows], weight=row_weights[rows], base_margin=margin, **shared
            )

        def train(bag: int) -> "Booster":
            stopping = parts[bag]
            training = labelled(np.delete(np.arange(len(truth)), stopping))
            return self._boost(training, labelled(stopping, training), classes, seed + bag)

        boosters = threads_map(train, range(self.bags))
        gains: list[Any] = [booster.get_score(importance_type="total_gain") for booster in boosters]
        named = ((names[int(key[1:])], gain) for bag in gains for key, gain in bag.items())
        saved = [bytes(booster.save_raw()) for booster in boosters]
        return FittedMetaLearner(names, saved, weights=weights, importance=group_shares(named))

    def _boost(
        self, training: "DMatrix", stopping: "DMatrix", classes: int, seed: int
    ) -> "Booster":
        import xgboost

        # A round grows a tree for each class, on a flatter loss, so it takes longer steps.
        stride = 4 if classes else 1
        step = min(
            self.learning_rate * stride * max(training.num_row() / LONGER_STEPS_FROM, 1), 0.5
        )
        parameters = {
            **({"objective": "multi:softprob", "num_class": classes} if classes else {}),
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
        patience = max(round(PATIENCE / step), 8)
        stop = xgboost.callback.EarlyStopping(rounds=patience, save_best=True, min_delta=LEAST_GAIN)
        evals = [(stopping, "stopping")]
        return xgboost.train(
            parameters,
            training,
            round(MOST_TRAVEL / step),
            evals=evals,
            callbacks=[stop],
            verbose_eval=False,
        )


@dataclass(frozen=True, eq=False)
class FittedMetaLearner(Stack):
    """`boosters` are in XGBoost's own format, and take the inputs of these `names`."""

    names: list[str]
    boosters: list[bytes]

    method: ClassVar[str] = "XGBoost, correcting a weighted mean of {}"

    def decide(self, meta: MetaFeatures, metric: Metric) -> Columns:
        table, margin = _table(meta, self.weights, self.names, metric)
        answers = threads_map(lambda b: b.inplace_predict(table, base_margin=margin), self._loaded)
        answer, scale = np.mean(answers, axis=0, dtype=float), meta.scale
        if needs_probabilities(metric):
            return best_guess(answer.reshape(-1, len(scale.levels)), metric, meta.cases, scale)
        return dict.fromkeys((SCORE, EXPECTED), scale.clip(answer.ravel() * scale.unit))

    def without_features(self) -> Stack:
        return FittedBlend(weights=self.weights)

    @cached_property
    def _loaded(self) -> list["Booster"]:
        from xgboost import Booster

        return [Booster({"nthread": 1}, model_file=bytearray(raw)) for raw in self.boosters]


def _inputs(meta: MetaFeatures, weights: dict[str, float]) -> Columns:
    """The features, the blend, and how each predictor departs from it."""
    blend = blended(meta.scores, weights)
    columns = {BLEND: blend, **meta.features}
    for predictor, outputs in meta.predictions.items():
        for name, values in outputs.items():
            columns[f"predictions.{predictor}.{name}"] = values - blend if name == SCORE else values
    return columns


def _table(
    meta: MetaFeatures, weights: dict[str, float], names: list[str], metric: Metric
) -> tuple[Floats, Floats | None]:
    """The inputs as a matrix, and the margin from which the trees start."""
    columns = _inputs(meta, weights)
    matrix = feature_matrix(columns, names, len(meta.cases))
    matrix[np.isnan(matrix)] = MISSING
    if not needs_probabilities(metric):
        return matrix, columns[BLEND] / meta.scale.unit
    probabilities = offered_probabilities(meta)
    return matrix, None if probabilities is None else np.log(probabilities + 1e-6)
