"""Many factors for each user or item, drawn side by side.

A `Term` for each would take three times as long. It mixes better only where owners have few rows.
"""

import numpy as np

from features.arrays import Floats, Integers
from features.compiled import compiled
from solution.ratings.bayes.kernels import gather, reflected, scatter
from solution.ratings.bayes.regression import Design, Regression
from solution.ratings.bayes.terms import learnt_variance

# A generous first guess. From a small one, the weaker factors never grow.
VARIANCE = 0.15
DEGREES_OF_FREEDOM = 8


class Factors:
    """values = side features @ coefficients + own parts, with a learnt variance for each factor.

    The own parts follow Student's t: each owner has one of `scales` on the precision of all theirs,
    since some have strong tastes and some have none.
    """

    def __init__(
        self,
        owners: Integers,
        partners: Integers,
        design: Design,
        rank: int,
        rng: np.random.Generator,
    ) -> None:
        self.rng, self.regression = rng, Regression(design, rank, VARIANCE, rng)
        self.order = np.argsort(owners, kind="stable").astype(np.uint32)
        self.partners = partners[self.order]
        self.starts = np.searchsorted(owners[self.order], range(design.size + 1)).astype(np.uint32)
        self.precisions = np.full(rank, 1 / VARIANCE, np.float32)
        self.scales = np.ones(design.size, np.float32)
        self.values = np.zeros((design.size, rank), np.float32)
        self.own_parts = self.values.copy()

    def redraw(
        self, other: "Factors", weights: Floats, residuals: Floats, reflection: float
    ) -> None:
        """A rating holds the product of these values and `other`'s. Keeps `residuals` true."""
        self.regression.redraw(self.own_parts, self.scales, self.precisions)
        self.values -= self.own_parts
        by_owner = gather(residuals, self.order)
        squares, trust = _redraw(
            self.starts,
            self.partners,
            other.values,
            gather(weights, self.order),
            by_owner,
            self.own_parts,
            self.scales,
            self.precisions,
            self.rng.standard_normal(self.values.shape, np.float32),
            np.float32(reflection),
        )
        scatter(by_owner, self.order, residuals)
        self.values += self.own_parts
        self.precisions = (1 / learnt_variance(VARIANCE, squares, trust)).astype(np.float32)
        drawn = self.rng.chisquare(DEGREES_OF_FREEDOM + len(self.precisions), len(self.scales))
        lengths = self.own_parts**2 @ self.precisions
        self.scales = (drawn / (DEGREES_OF_FREEDOM + lengths)).astype(np.float32)


@compiled(fastmath=True, error_model="numpy")
def _redraw(
    starts: Integers,
    partners: Integers,
    factors: Floats,
    weights: Floats,
    residuals: Floats,
    own_parts: Floats,
    scales: Floats,
    precisions: Floats,
    noise: Floats,
    reflection: np.float32,
) -> tuple[Floats, Floats]:
    """Each owner's own parts in turn. Returns what `learnt_variance` takes."""
    rank = len(precisions)
    squares, trust = np.zeros(rank), np.zeros(rank)
    # The partners' factors are copied once for each owner, so that later passes run along rows.
    # A width that is a large power of two would put all the rows in one line of the cache.
    table = np.empty((rank, np.diff(starts).max() | 8), np.float32)
    for owner in range(len(own_parts)):
        rows = slice(starts[owner], starts[owner + 1])
        met, weight, residual = partners[rows], weights[rows], residuals[rows]
        for n in range(len(met)):
            partner = met[n]
            for f in range(rank):
                table[f, n] = factors[partner, f]
        for f in range(rank):
            precision, slope = np.float32(0), np.float32(0)
            for n in range(len(met)):
                weighted = weight[n] * table[f, n]
                precision += weighted * table[f, n]
                slope += weighted * residual[n]
            prior, old = scales[owner] * precisions[f], own_parts[owner, f]
            posterior = precision + prior
            change = reflected(posterior, slope - prior * old, noise[owner, f], reflection)
            for n in range(len(met)):
                residual[n] -= change * table[f, n]
            own_parts[owner, f] += change
            squares[f] += scales[owner] * ((slope + precision * old) / posterior) ** 2
            trust[f] += precision / posterior
    return squares, trust
