"""LightGBM over leave-one-out ridge scores and the features."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from features.arrays import Columns, Flags, Floats
from features.builders.assemble import build_features
from features.columns import ITEM, USER
from features.dataset import VisitData
from features.matrices import Sparse
from solution.predictor import Context, Explained, Predict
from solution.trees import Trees
from solution.visits.ease import Ease

STIFFNESSES = (1.0, 0.25, 6.0)
TRAINING_CELLS = 120_000


@dataclass(frozen=True)
class BoostedVisits(Trees):
    def fit(self, data: VisitData, context: Context) -> Predict:
        ridge = Ease(user_damping=1.0).solve(data, context.seed)

        def describe(visits: Sparse, scores: list[Floats], cells: Flags) -> Columns:
            users, items = (codes.astype(np.int32) for codes in cells.nonzero())
            pairs = pl.DataFrame({USER: users, ITEM: items})
            expected = scores[0].clip(min=0).sum(axis=1) + 1e-6
            lift = scores[0] / (data.target.mean(axis=0) + 1e-6)
            return {
                **{f"ridge.score_{number}": table[cells] for number, table in enumerate(scores)},
                "ridge.expected_visits": expected[users],
                "ridge.best": scores[0].max(axis=1)[users],
                "ridge.share": scores[0][cells] / expected[users],
                "ridge.lift": lift[cells] / expected[users],
                **build_features(context.builders, data, visits, pairs),
            }

        scores = ridge.leave_one_out(STIFFNESSES)
        rates = _sampling_rates(scores[0], data.target)
        kept = np.random.default_rng(context.seed).random(rates.shape) < rates
        features = describe(data.visible, scores, kept)
        trees = self.grow("binary", features, data.target[kept], context.seed, 1 / rates[kept])

        def predict(visits: Sparse) -> Floats:
            scores = [ridge.predict(visits, stiffness) for stiffness in STIFFNESSES]
            every = np.ones(scores[0].shape, bool)
            return trees(describe(visits, scores, every), every.size).reshape(every.shape)

        return Explained(predict, trees.importance)


def _sampling_rates(scores: Floats, visited: Floats) -> Floats:
    """Most cells are sure misses. Sampling by how surprising a cell is loses little of the rest."""
    surprise = np.abs(visited - scores.clip(0, 1)) + visited.mean() / 3 + 1e-9
    return np.minimum(surprise * TRAINING_CELLS / surprise.sum(), 1)
