"""LightGBM, learning which of a user's candidates were answers."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, ClassVar

import numpy as np
import scipy

from features.arrays import Columns, Flags, Floats
from features.builders.assemble import feature_matrix
from features.matrices import Sparse
from solution.predictor import SCORE
from solution.settings import Range
from solution.stacking import MetaFeatures, Stack
from solution.top_k.blend import FittedFusion, RankFusion, ranked
from solution.top_k.retrieval import RANK
from solution.trees import Trees, group_shares
from validation.metrics import Metric
from validation.ranking import hits
from validation.sampling import fewer_misses

if TYPE_CHECKING:
    import lightgbm

RETRIEVERS = "retrievers"
MOST_MISSES = 400_000
LEAST_HITS = 100
STOPPING_ONE_IN, PATIENCE = 7, 30
LEADERS = 5
LEAST_VOTE = 0.003  # Half that of a list's last place, so that no candidate starts at no chance.


@dataclass(frozen=True)
class Reranker(Trees):
    """The trees correct the blend of the retrievers. With too few hits, that blend is all."""

    rounds: Annotated[int, Range(10, 1000, log=True)] = 300
    leaves: Annotated[int, Range(4, 128, log=True)] = 15
    learning_rate: Annotated[float, Range(0.01, 0.3, log=True)] = 0.08
    feature_share: Annotated[float, Range(0.2, 1.0)] = 0.4

    def fit(self, meta: MetaFeatures, truth: Sparse, metric: Metric, seed: int) -> Stack:
        import lightgbm

        assert meta.candidates is not None
        blend, labels = RankFusion().fit(meta, truth, metric, seed), hits(truth, meta.candidates)
        # A user with no hit says nothing about the order of a list.
        usable = labels.any(axis=1, keepdims=True) & (meta.candidates >= 0)
        rows = fewer_misses(labels, usable & ~labels, MOST_MISSES, seed)
        stops = (meta.cases.users % STOPPING_ONE_IN == 0)[:, None]
        if labels.sum() < LEAST_HITS or not (labels & stops).any() or not (labels & ~stops).any():
            return blend
        columns, start = _inputs(meta), _log_votes(blend, meta)
        offset = float(np.log(labels.sum() / np.exp(start[rows]).sum()))

        def table(among: Flags) -> "lightgbm.Dataset":
            picked = {name: values[among] for name, values in columns.items()}
            matrix = feature_matrix(picked, list(columns), int(among.sum()))
            return lightgbm.Dataset(matrix, labels[among], init_score=start[among] + offset)

        booster = lightgbm.train(
            self.parameters("binary", seed),
            table(rows & ~stops),
            self.rounds,
            valid_sets=[table(rows & stops)],
            callbacks=[lightgbm.early_stopping(PATIENCE, verbose=False)],
        )
        gains = zip(columns, booster.feature_importance("gain").tolist(), strict=True)
        return FittedReranker(
            blend,
            offset,
            list(columns),
            booster.model_to_string().encode(),
            weights=blend.weights,
            importance=group_shares(gains),
        )


@dataclass(frozen=True, eq=False)
class FittedReranker(Stack):
    """`trees` are in LightGBM's text format, and take the features in the order of `names`."""

    blend: FittedFusion
    offset: float
    names: list[str]
    trees: bytes

    method: ClassVar[str] = "LightGBM, re-ranking a weighted fusion of the lists of {}"

    def decide(self, meta: MetaFeatures, metric: Metric) -> Columns:
        odds = _log_votes(self.blend, meta) + self.offset
        if odds.size:
            columns = {name: values.ravel() for name, values in _inputs(meta).items()}
            matrix = np.ascontiguousarray(feature_matrix(columns, self.names, odds.size))
            corrections = self._booster.predict(matrix, raw_score=True, num_threads=1)
            odds += np.reshape(corrections, odds.shape)
        return ranked(meta, scipy.special.expit(odds))

    @cached_property
    def _booster(self) -> "lightgbm.Booster":
        import lightgbm

        return lightgbm.Booster(model_str=self.trees.decode())


def _log_votes(blend: FittedFusion, meta: MetaFeatures) -> Floats:
    return np.log(blend.votes(meta) + LEAST_VOTE)


def _inputs(meta: MetaFeatures) -> Columns:
    """Scores mean more next to the user's others: 1 is like their best few, and 0 their worst."""
    columns: Columns = {}
    for name, own in meta.predictions.items():
        scores, filled = own[SCORE], np.nan_to_num(own[SCORE], nan=-np.inf, neginf=-np.inf)
        worst = np.fmin.reduce(scores, axis=1, keepdims=True)
        leaders = np.sort(filled, axis=1)[:, -LEADERS:]
        best = np.fmax(leaders, worst).mean(axis=1, keepdims=True)
        relative = (scores - worst) / (best - worst + np.float32(1e-12))
        described = {SCORE: scores, RANK: own[RANK], "relative": relative}
        columns |= {f"{RETRIEVERS}.{name}.{key}": values for key, values in described.items()}
    return columns | meta.features
