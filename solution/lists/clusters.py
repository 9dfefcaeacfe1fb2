"""K-means on the directions of sparse points, in the space of their leading singular vectors."""

import numpy as np
from scipy.cluster.vq import kmeans, vq
from threadpoolctl import threadpool_limits

from features.arrays import Integers
from features.matrices import Sparse
from features.svd import embed

MOST_CLUSTERS = 40
RANK = 32
# K-means stops at a round that brings the points less than this much nearer to their centres.
TOLERANCE = 1e-3


def clusters(points: Sparse, seed: int) -> Integers:
    """A label for each row of length one. Empty rows are in none, and get -1."""
    filled = np.diff(points.indptr) > 0
    labels = np.full(len(filled), -1)
    if not filled.any():
        return labels
    # BLAS results vary with its thread count.
    with threadpool_limits(1, "blas"):
        directions = embed(points[filled], RANK, seed)[0]
        # Many items have the very same traits, and centres that start in one place merge.
        distinct = np.unique(directions.round(3), axis=0)
        count = min(int(np.ceil((filled.sum() / 2) ** 0.5)), MOST_CLUSTERS, len(distinct))
        centres, _ = kmeans(distinct, count, iter=1, thresh=TOLERANCE, rng=seed)
        labels[filled], _ = vq(directions, centres)
    return labels
