"""From scores to a short list."""

import numpy as np

from features.arrays import Floats, Integers
from features.catalogue import Catalogue
from features.matrices import unit_rows

# Sums that are equal on paper differ in their last bits, which must not break a tie.
DECIMALS = 10
REASONS = 3
POOL_PER_PLACE = 10


def best(scores: Floats, candidates: Integers, top: int) -> Integers:
    """The candidates with the highest scores. Ties go to the one that comes first."""
    losses = -scores[candidates]
    # The best of a few bound the best of all, which spares sorting the rest.
    if len(few := losses[::16]) > top:
        is_near = losses <= np.partition(few, top)[top] + 10.0**-DECIMALS
        candidates, losses = candidates[is_near], losses[is_near]
    return candidates[np.argsort(losses.round(DECIMALS), kind="stable")[:top]]


def leading(parts: Floats) -> Integers:
    """The few largest positive parts of a sum."""
    return best(parts, np.flatnonzero(parts.round(DECIMALS) > 0), REASONS)


def maximal_marginal_relevance(
    scores: Floats, candidates: Integers, top: int, catalogue: Catalogue, own: Integers
) -> Integers:
    """Carbonell and Goldstein (1998), with a charge for popularity.

    From a pool of good candidates, take in turn the one whose score most exceeds its fame and its
    likeness to the user's items and the earlier picks. Each of the three runs from 0 to 1.
    """
    pool = best(scores, candidates, top * POOL_PER_PLACE)
    pool = pool[: max(top, np.count_nonzero(scores[pool] > 0))]
    if len(pool) <= top:
        return pool
    points = unit_rows(catalogue.fans)
    pooled = points[pool]
    worth = _spread(scores[pool]) - _spread(np.log1p(catalogue.popularity[pool]))
    likeness = (pooled @ points[own].T).toarray().max(axis=1, initial=0)
    picks = []
    for _ in range(top):
        picks.append(pick := int((worth - _spread(likeness)).argmax()))
        worth[pick] = -np.inf
        cosines = pooled @ pooled[[pick]].toarray()[0]
        likeness = np.maximum(likeness, np.where(np.isfinite(worth), cosines, 0))
    return pool[picks]


def _spread(values: Floats) -> Floats:
    return (values - values.min()) / (np.ptp(values) or 1)
