"""Metrics of ranked lists: means over the users who have an answer.

The answers are a sparse matrix of users by items. A list is a row of item codes, and -1 is no item.
"""

from dataclasses import dataclass

import numpy as np

from features.arrays import Flags, Floats
from features.folder.settings import RANKING_METRICS
from features.matrices import Sparse
from validation.cases import Cases
from validation.metrics import Metric


def hits(answers: Sparse, lists: np.ndarray) -> Flags:
    """Whether each entry is one of its user's answers."""
    if not lists.size:
        return np.zeros(lists.shape, bool)
    users = np.repeat(np.arange(len(lists)), lists.shape[1])
    return (answers[users, lists.ravel()] != 0).reshape(lists.shape) & (lists >= 0)


@dataclass(frozen=True)
class _AtCutoff:
    """Recall divides by all of a user's answers. NDCG and MAP are 1 for the best list of `k`."""

    measure: str
    k: int

    def __call__(self, answers: Sparse, lists: np.ndarray, cases: Cases) -> Floats:
        found, wanted = hits(answers, lists[:, : self.k]), np.diff(answers.indptr)
        ranks, reachable = np.arange(1, self.k + 1), wanted.clip(1, self.k)
        if self.measure == "recall":
            scores = found.sum(axis=1) / wanted.clip(min=1)
        elif self.measure == "ndcg":
            discounts = 1 / np.log2(ranks + 1)
            scores = found @ discounts[: found.shape[1]] / discounts.cumsum()[reachable - 1]
        else:
            precisions = found.cumsum(axis=1) / ranks[: found.shape[1]]
            scores = (found * precisions).sum(axis=1) / reachable
        return np.column_stack([scores, wanted > 0])


def at_cutoff(measure: str, k: int) -> Metric:
    return Metric(f"{measure}@{k}", _AtCutoff(measure, k))


def ranking_metrics(k: int, first: str | None = None) -> list[Metric]:
    """All three at `k`, led by the one named `first`."""
    metrics = [at_cutoff(measure, k) for measure in RANKING_METRICS]
    return sorted(metrics, key=lambda metric: metric.name != first)
