"""Weighted reciprocal rank fusion."""

from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar

import numpy as np

from features.arrays import Columns, Floats
from features.matrices import Sparse
from solution.predictor import SCORE
from solution.stacking import EXPECTED, MetaFeatures, Stack
from solution.top_k.retrieval import RANK, reciprocal
from solution.top_k.scores import Lists
from validation.metrics import Metric
from validation.ranking import at_cutoff

PICKS = 8
MOST_USERS = 6000
# Deeper than most competitions' own metric, and so less noisy to choose by.
CHOOSING = at_cutoff("ndcg", 50)


@dataclass(frozen=True)
class RankFusion:
    """The weights are picked greedily, with replacement (Caruana et al. 2004)."""

    def fit(self, meta: MetaFeatures, truth: Sparse, metric: Metric, seed: int) -> "FittedFusion":
        rows = np.arange(len(meta.cases))[:: len(meta.cases) // (MOST_USERS + 1) + 1]
        meta, truth, names = meta.take(rows), truth[rows], list(meta.predictions)

        @cache
        def worth(weights: tuple[float, ...]) -> float:
            blend = FittedFusion(weights=dict(zip(names, weights, strict=True)))
            return CHOOSING.score(truth, blend.decide(meta, metric)[SCORE], meta.cases)

        picks, best = list[str](), (-np.inf, names)
        for _ in range(PICKS if len(names) > 1 else 0):
            worths = [worth(_shares([*picks, name], names)) for name in names]
            picks = [*picks, names[int(np.argmax(worths))]]
            best = max(best, (max(worths), picks), key=lambda pair: pair[0])
        return FittedFusion(weights=dict(zip(names, _shares(best[1], names), strict=True)))


@dataclass(frozen=True, eq=False)
class FittedFusion(Stack):
    method: ClassVar[str] = "a weighted fusion of the lists of {}"

    def decide(self, meta: MetaFeatures, metric: Metric) -> Columns:
        return ranked(meta, self.votes(meta))

    def votes(self, meta: MetaFeatures) -> Floats:
        weights = ((name, weight) for name, weight in self.weights.items() if weight)
        return np.asarray(sum(w * reciprocal(meta.predictions[name][RANK]) for name, w in weights))


def ranked(meta: MetaFeatures, scores: Floats) -> Columns:
    """The candidates from the best down, with their scores. Equals stay in their order."""
    assert meta.candidates is not None
    lists = Lists(meta.candidates, np.where(meta.candidates < 0, np.nan, scores)).ranked()
    columns: dict[str, Any] = {SCORE: lists.items, EXPECTED: np.nan_to_num(lists.scores)}
    return columns


def _shares(picks: list[str], names: list[str]) -> tuple[float, ...]:
    return tuple(picks.count(name) / len(picks) for name in names)
