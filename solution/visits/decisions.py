"""From the probability of each visit to the sets with the best expected F1.

Whatever the metric, a user's best set is some number of their likeliest items.
"""

import numpy as np

from features.arrays import Flags, Floats
from validation.metrics import F1, MEAN_F1, USER_F1, Metric

POOLED_SHARE = {F1.name: 1.0, USER_F1.name: 0.0, MEAN_F1.name: 0.5}
NODES = 16
MOST_STEPS = 20


def best_sets(probabilities: Floats, weights: Floats, metric: Metric) -> Flags:
    """Users by items: which to name. `weights` say how much each user counts in the pool."""
    order = np.argsort(-probabilities, axis=1, kind="stable")
    ranked = (
        np.take_along_axis(probabilities, order, axis=1).clip(1e-9, 1 - 1e-6).astype(np.float32)
    )
    sizes = np.arange(ranked.shape[1] + 1)
    hits = np.pad(ranked.cumsum(axis=1), ((0, 0), (1, 0)))
    pooled_share = POOLED_SHARE[metric.name]

    user_worth: Floats = np.zeros_like(hits)
    if pooled_share < 1:
        with_visits = weights @ -np.expm1(np.log1p(-ranked).sum(axis=1))
        user_worth = (1 - pooled_share) * expected_user_f1(ranked) / max(with_visits, 1e-9)

    # Pooled F1 is a ratio of sums. Linearised at the last choice, it splits into one term for each
    # user, and repeating that reaches the maximum (Dinkelbach 1967).
    chosen = np.ones(len(ranked), int)
    for _ in range(MOST_STEPS):
        total = max(weights @ (chosen + hits[:, -1]), 1e-9)
        pooled = 2 * weights @ hits[np.arange(len(chosen)), chosen] / total
        worth = user_worth + pooled_share * (2 * hits - pooled * sizes) / total
        chosen, before = worth.argmax(axis=1), chosen
        if np.array_equal(chosen, before):
            break
    named = np.zeros(probabilities.shape, bool)
    np.put_along_axis(named, order, sizes[:-1] < chosen[:, None], axis=1)
    return named


def expected_user_f1(ranked: Floats) -> Floats:
    """Each user's expected F1 from naming their first 0, 1, 2... items.

    A hit on item i among k named is worth 2 / (k + 1 + S), where S counts the other visits.
    If visits are independent, that has the mean 2 * integral of t^k E[t^S] over 0..1, taken here by
    Gauss-Legendre quadrature.
    """
    nodes, node_weights = np.polynomial.legendre.leggauss(NODES)
    sizes = np.arange(1, ranked.shape[1] + 1, dtype=np.float32)
    expected = np.zeros_like(ranked)
    # t = 1 - u^2 puts more nodes near one, where high powers of t live.
    for u, weight in zip(((nodes + 1) / 2).tolist(), node_weights.tolist(), strict=True):
        factors = 1 - ranked * u**2
        generating = np.exp(np.log(factors).sum(axis=1, keepdims=True))
        expected += 2 * u * weight * (1 - u**2) ** sizes * generating * (ranked / factors).cumsum(1)
    return np.pad(expected, ((0, 0), (1, 0)))
