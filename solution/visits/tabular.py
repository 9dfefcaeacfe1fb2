"""Visits as a table to learn from: a row for each user and erased column."""

import numpy as np
import polars as pl

from features.arrays import Columns, Flags, Floats
from features.builders.assemble import build_features
from features.columns import ITEM, USER
from features.matrices import Sparse
from features.visit_data import VisitData
from solution.predictor import Context, Learn, Predict, Regress
from solution.visits.ease import Ease
from validation.sampling import fewer_misses

STIFFNESSES = (1.0, 0.25, 6.0)
TRAINING_CELLS = 120_000


class Cells:
    """Ridge scores and the features. A known user's `scores` leave that user out."""

    def __init__(self, data: VisitData, context: Context) -> None:
        self.data, self.builders = data, context.builders
        self.ridge = Ease(user_damping=1.0).solve(data, context.seed)
        self.scores = self.ridge.leave_one_out(STIFFNESSES)

    def known(self, cells: Flags) -> Columns:
        return self._describe(self.data.visible, self.scores, cells)

    def predict(self, regress: Regress, visits: Sparse) -> Floats:
        scores = [self.ridge.predict(visits, stiffness) for stiffness in STIFFNESSES]
        every = np.ones(scores[0].shape, bool)
        return regress(self._describe(visits, scores, every), every.size).reshape(every.shape)

    def _describe(self, visits: Sparse, scores: list[Floats], cells: Flags) -> Columns:
        users, expected = cells.nonzero()[0], scores[0].clip(min=0).sum(axis=1) + 1e-6
        lift = scores[0] / (self.data.target.mean(axis=0) + 1e-6)
        return {
            **{f"ridge.score_{number}": table[cells] for number, table in enumerate(scores)},
            "ridge.expected_visits": expected[users],
            "ridge.best": scores[0].max(axis=1)[users],
            "ridge.share": scores[0][cells] / expected[users],
            "ridge.lift": lift[cells] / expected[users],
            **build_features(self.builders, self.data, visits, pairs_of(cells)),
        }


def pairs_of(cells: Flags) -> pl.DataFrame:
    users, items = (codes.astype(np.int32) for codes in cells.nonzero())
    return pl.DataFrame({USER: users, ITEM: items})


def fit_table(learn: Learn, data: VisitData, context: Context) -> Predict:
    """Dropping misses raises every score, which the stacker's calibration undoes."""
    cells, visited = Cells(data, context), data.target > 0
    kept = fewer_misses(visited, ~visited, TRAINING_CELLS, context.seed)
    regress = learn(cells.known(kept), data.target[kept])
    return lambda visits: cells.predict(regress, visits)
