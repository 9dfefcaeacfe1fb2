"""One number for each user, item or random effect, drawn in turn by Gibbs sampling."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import scipy.sparse as sp

from features.arrays import Floats, Integers
from features.matrices import Sparse
from solution.ratings.bayes import kernels

# Each draw lands on the far side of its conditional mean (Adler 1981, over-relaxation). The
# distribution is the same, and averages over sweeps settle sooner.
VALUE_REFLECTION = 0.7
COEFFICIENT_REFLECTION = 0.5

# How many imaginary draws stand behind the first guess at a variance.
VALUE_PRIOR_DRAWS = 10
COEFFICIENT_PRIOR_DRAWS = 2
COEFFICIENT_VARIANCE_SHARE = 0.2

# A Gaussian likelihood for each value: its precision, and its slope at the current value.
Likelihood: TypeAlias = tuple[Floats, Floats]


class Design:
    """Side features in blocks. The coefficients of one block share a variance."""

    def __init__(self, blocks: Sequence[Sparse], size: int) -> None:
        columns = [sp.csc_array(block) for block in (np.ones((size, 1)), *blocks)]
        columns = [block[:, np.diff(block.indptr) > 1] for block in columns]
        matrix = sp.hstack(columns, format="csc", dtype=np.float32)
        self.arrays = matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), matrix.data
        self.widths = np.array([block.shape[1] for block in columns])
        self.block_of = np.repeat(np.arange(len(columns)), self.widths)


class Term:
    """value = centre + side features @ coefficients + an own part, both with learnt variances.

    `owners` says whose value each pair uses: the `known` pairs first, then the unlabelled ones.
    """

    def __init__(
        self,
        owners: Integers,
        known: int,
        variance: float,
        rng: np.random.Generator,
        design: Design | None = None,
        centre: float = 0.0,
        size: int | None = None,
    ) -> None:
        size = size or int(owners.max()) + 1
        owners = owners.astype(np.uint32, copy=False)
        self.known_owners, self.unlabelled_owners = owners[:known], owners[known:]
        self.shares = (np.bincount(self.known_owners, minlength=size) / known).astype(np.float32)
        self.rng, self.design, self.centre = rng, design, centre
        self.variance = self.first_variance = variance
        self.prior_mean = np.full(size, centre, np.float32)
        self.values: Floats = self.prior_mean.copy()
        if design:
            self.coefficients = np.zeros(len(design.block_of), np.float32)
            self.block_variances = np.full(len(design.widths), self._first_block_variance)

    def on_known(self) -> Floats:
        return kernels.gather(self.values, self.known_owners)

    def on_unlabelled(self) -> Floats:
        return kernels.gather(self.values, self.unlabelled_owners)

    def redraw(
        self,
        partners: Floats,
        weights: Floats,
        residuals: Floats,
        warm: bool,
        extra: Likelihood | None = None,
    ) -> None:
        """Draw new values, where a rating holds value * partner, and keep `residuals` true."""
        old = self.values
        precision, slope = kernels.collect(
            self.known_owners, partners, weights, residuals, len(old)
        )
        if extra:
            precision, slope = precision + extra[0], slope + extra[1]
        precision += 1e-9
        posterior = precision + 1 / self.variance
        spread = posterior**-0.5
        offset = ((old - self.prior_mean) / self.variance - slope) * spread
        observed = old + slope / precision
        if self.design:
            self._redraw_prior_mean(self.design, observed, precision / posterior / self.variance)

        trust = precision / posterior
        own_part = trust * (observed - self.prior_mean)
        reflection = VALUE_REFLECTION if warm else 0.0
        noise = self.rng.standard_normal(len(old), np.float32) * (1 - reflection**2) ** 0.5
        self.values = self.prior_mean + own_part + spread * (noise - reflection * offset)
        # Left free, the terms' means trade off against each other and the chain drifts.
        self.values -= self.values @ self.shares - self.centre
        kernels.subtract(self.known_owners, partners, self.values - old, residuals)
        # MacKay's (1992) update. A Gibbs draw barely moves when owners have few rows.
        self.variance = float(
            (VALUE_PRIOR_DRAWS * self.first_variance + own_part @ own_part)
            / (VALUE_PRIOR_DRAWS + trust.sum())
        )

    @property
    def _first_block_variance(self) -> float:
        return self.first_variance * COEFFICIENT_VARIANCE_SHARE

    def _redraw_prior_mean(self, design: Design, observed: Floats, weights: Floats) -> None:
        """Regress on the side features with the own parts integrated out, which mixes quickly."""
        errors = observed - self.prior_mean
        kernels.redraw_coefficients(
            *design.arrays,
            self.coefficients,
            (1 / self.block_variances).astype(np.float32)[design.block_of],
            self.rng.standard_normal(len(self.coefficients), np.float32),
            COEFFICIENT_REFLECTION,
            weights,
            errors,
        )
        self.prior_mean = observed - errors
        squares = np.bincount(design.block_of, self.coefficients**2, len(design.widths))
        self.block_variances = (
            COEFFICIENT_PRIOR_DRAWS * self._first_block_variance + squares
        ) / self.rng.chisquare(COEFFICIENT_PRIOR_DRAWS + design.widths)
