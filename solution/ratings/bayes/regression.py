"""Prior means from side features: a sparse Bayesian regression, drawn by Gibbs sampling."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from features.arrays import Floats, Integers
from features.compiled import compiled
from features.matrices import Sparse
from solution.ratings.bayes.kernels import reflected

REFLECTION = np.float32(0.5)
# How many imaginary draws stand behind the first guess at a variance.
PRIOR_DRAWS = 2
VARIANCE_SHARE = 0.2


class Design:
    """Side features in blocks. The coefficients of one block share a variance."""

    def __init__(self, blocks: Sequence[Sparse], size: int) -> None:
        columns = [sp.csc_array(block) for block in (np.ones((size, 1)), *blocks)]
        columns = [block[:, np.diff(block.indptr) > 1] for block in columns]
        matrix = sp.hstack(columns, format="csc", dtype=np.float32)
        self.arrays = matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), matrix.data
        self.size = size
        self.widths = np.array([block.shape[1] for block in columns])
        self.block_of = np.repeat(np.arange(len(columns), dtype=np.uint32), self.widths)


class Regression:
    """So many `targets` on one design, each with coefficients and variances of its own."""

    def __init__(
        self, design: Design, targets: int, variance: float, rng: np.random.Generator
    ) -> None:
        self.design, self.rng, self.first_variance = design, rng, variance * VARIANCE_SHARE
        self.coefficients = np.zeros((len(design.block_of), targets), np.float32)
        self.variances = np.full((len(design.widths), targets), self.first_variance)

    def redraw(self, errors: Floats, weights: Floats, precisions: Floats | None = None) -> None:
        """Keeps `errors` true. Their precision is the row's weight, times that of their target."""
        design = self.design
        squares = _redraw(
            *design.arrays,
            design.block_of,
            self.coefficients,
            (1 / self.variances).astype(np.float32),
            self.rng.standard_normal(self.coefficients.shape, np.float32),
            weights,
            precisions,
            errors,
        )
        drawn = self.rng.chisquare(PRIOR_DRAWS + design.widths[:, None], squares.shape)
        self.variances = (PRIOR_DRAWS * self.first_variance + squares) / drawn


@compiled(fastmath=True)
def _redraw(
    starts: Integers,
    owners: Integers,
    cells: Floats,
    block_of: Integers,
    coefficients: Floats,
    prior_precisions: Floats,
    noise: Floats,
    weights: Floats,
    precisions: Floats | None,
    errors: Floats,
) -> Floats:
    """One pass over the columns. Returns each block's sums of squared coefficients."""
    # numba compiles the two cases apart, and so drops the inner loops for a single target.
    targets = 1 if precisions is None else len(precisions)
    squares, change = np.zeros_like(prior_precisions), np.empty(targets, np.float32)
    for column, block in enumerate(block_of):
        curvature = np.float32(0)
        for t in range(targets):
            change[t] = 0
        for cell in range(starts[column], starts[column + 1]):
            owner = owners[cell]
            weighted = weights[owner] * cells[cell]
            curvature += weighted * cells[cell]
            for t in range(targets):
                change[t] += weighted * errors[owner, t]
        for t in range(targets):
            scale = np.float32(1) if precisions is None else precisions[t]
            prior = prior_precisions[block, t]
            slope = scale * change[t] - prior * coefficients[column, t]
            change[t] = reflected(scale * curvature + prior, slope, noise[column, t], REFLECTION)
            coefficients[column, t] += change[t]
            squares[block, t] += coefficients[column, t] ** 2
        for cell in range(starts[column], starts[column + 1]):
            owner, value = owners[cell], cells[cell]
            for t in range(targets):
                errors[owner, t] -= change[t] * value
    return squares
