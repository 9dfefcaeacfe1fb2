"""K-means on sparse points."""

import numpy as np
import pytest
import scipy.sparse as sp

from features.matrices import Sparse, unit_rows
from solution.lists.clusters import clusters

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("seed", range(5))
def test_equal_points_share_a_cluster_however_few_they_are(seed):
    kinds = np.repeat([0, 1, 2], [200, 30, 2])
    labels = clusters(Sparse(np.eye(100)[kinds]), seed)
    assert len(set(labels)) == len(set(zip(kinds, labels, strict=True))) == 3


@pytest.mark.parametrize(
    ("points", "expected"),
    [([[0.0], [0.0]], [-1, -1]), ([[1.0]], [0]), ([[1.0, 0], [0, 0], [1, 0]], [0, -1, 0])],
)
def test_empty_rows_are_in_no_cluster(points, expected):
    assert clusters(Sparse(np.array(points)), 0).tolist() == expected


def test_the_seed_decides_the_clusters_of_wide_points():
    points = unit_rows(sp.random_array((200, 100_000), density=0.002, format="csr", rng=0))
    assert clusters(points, 0).tolist() == clusters(points, 0).tolist()
    assert clusters(points, 0).tolist() != clusters(points, 1).tolist()
