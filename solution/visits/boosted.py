"""LightGBM over leave-one-out ridge scores and the features."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from features.arrays import Floats
from features.visit_data import VisitData
from solution.predictor import Context, Explained, Predict
from solution.trees import Trees
from solution.visits.tabular import TRAINING_CELLS, Cells


@dataclass(frozen=True)
class BoostedVisits(Trees):
    def fit(self, data: VisitData, context: Context) -> Predict:
        cells = Cells(data, context)
        rates = _sampling_rates(cells.scores[0], data.target)
        kept = np.random.default_rng(context.seed).random(rates.shape) < rates
        features = cells.known(kept)
        trees = self.grow("binary", features, data.target[kept], context.seed, 1 / rates[kept])
        return Explained(partial(cells.predict, trees), trees.importance)


def _sampling_rates(scores: Floats, visited: Floats) -> Floats:
    """Most cells are sure misses. Sampling by how surprising a cell is loses little of the rest."""
    surprise = np.abs(visited - scores.clip(0, 1)) + visited.mean() / 3 + 1e-9
    return np.minimum(surprise * TRAINING_CELLS / surprise.sum(), 1)
