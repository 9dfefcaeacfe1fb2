"""Spherical k-means (Dhillon and Modha 2001), which keeps the points sparse."""

import numpy as np

from features.arrays import Integers
from features.matrices import Sparse, unit_rows

MOST_CLUSTERS = 40
ROUNDS = 10


def clusters(points: Sparse, seed: int) -> Integers:
    """A label for each row of length one. Empty rows are in none, and get -1."""
    filled = np.diff(points.indptr) > 0
    labels = np.full(len(filled), -1)
    if not filled.any():
        return labels
    points = points[filled]
    size = points.shape[0]
    centres = points[_far_apart(points, min(int(np.ceil((size / 2) ** 0.5)), MOST_CLUSTERS), seed)]
    for _ in range(ROUNDS):
        labels[filled] = nearest = (points @ centres.T.toarray()).argmax(axis=1)
        members = Sparse((np.ones(size), (nearest, np.arange(size))))
        centres = unit_rows(members @ points)
    return labels


def _far_apart(points: Sparse, count: int, seed: int) -> list[int]:
    """Draw each start by its distance from the earlier ones (Arthur and Vassilvitskii 2007)."""
    rng, distances, starts = np.random.default_rng(seed), np.ones(points.shape[0]), []
    for _ in range(count):
        starts.append(int(rng.choice(len(distances), p=distances / distances.sum())))
        cosines = points @ points[starts[-1:]].toarray()[0]
        distances = np.minimum(distances, 1 - cosines).clip(min=1e-9)
    return starts
