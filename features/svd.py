"""Leading singular vectors of sparse matrices."""

import numpy as np
import scipy.sparse as sp

from features.arrays import Floats
from features.matrices import Sparse


def truncated_svd(matrix: Sparse, rank: int, seed: int) -> tuple[Floats, Floats, Floats]:
    """The `rank` leading singular triplets, or all that the matrix has, the largest first."""
    if rank < min(matrix.shape) // 2 and matrix.nnz:
        start = np.random.default_rng(seed).standard_normal(min(matrix.shape))
        left, values, right = sp.linalg.svds(matrix, rank, v0=start)
        return left[:, ::-1], values[::-1], right[::-1]
    left, values, right = np.linalg.svd(matrix.toarray(), full_matrices=False)
    return left[:, :rank], values[:rank], right[:rank]


def leading_axes(matrix: Sparse, rank: int, seed: int, rounds: int = 4) -> tuple[Floats, Floats]:
    """Rough right singular vectors, as columns, and their values, by subspace iteration.

    At a rank in the hundreds this is many times quicker than `truncated_svd`.
    """
    axes = np.random.default_rng(seed).standard_normal((matrix.shape[1], rank), np.float32)
    for _ in range(rounds):
        axes = matrix.T @ (matrix @ axes)
        squares, turn = np.linalg.eigh((axes.T @ axes).astype(float))
        # A matrix of lower rank leaves directions that hold only rounding errors.
        lengths = np.sqrt(np.where(squares > 1e-6 * squares[-1], squares, np.inf))
        axes = axes @ (turn / lengths).astype(np.float32)
    projected = matrix @ axes
    squares, turn = np.linalg.eigh(projected.T @ projected)
    return axes @ turn[:, ::-1].copy(), np.sqrt(squares[::-1].clip(min=0))


def directions(points: Floats) -> Floats:
    """Dense rows scaled to length one."""
    return points / (np.linalg.norm(points, axis=1, keepdims=True) + 1e-6)


def embed(matrix: Sparse, rank: int, seed: int) -> tuple[Floats, Floats]:
    """Directions for the rows and for the columns, in the space of the leading singular vectors."""
    left, values, right = truncated_svd(matrix, rank, seed)
    return directions(left * values), directions(right.T * values)
