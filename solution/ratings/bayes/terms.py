"""One number for each user, item or random effect, drawn in turn by Gibbs sampling."""

from typing import Any, TypeAlias

import numpy as np

from features.arrays import Floats, Integers
from features.compiled import compiled
from solution.ratings.bayes import kernels
from solution.ratings.bayes.kernels import reflected
from solution.ratings.bayes.regression import Design, Regression

# How many imaginary draws stand behind the first guess at a variance.
PRIOR_DRAWS = 10

# A Gaussian likelihood for each value: its precision, and its slope at the current value.
Pull: TypeAlias = tuple[Floats, Floats]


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
    ) -> None:
        size = design.size if design else int(owners.max()) + 1
        owners = owners.astype(np.uint32, copy=False)
        self.known_owners, self.unlabelled_owners = owners[:known], owners[known:]
        self.shares = (np.bincount(self.known_owners, minlength=size) / known).astype(np.float32)
        self.rng, self.centre = rng, centre
        self.variance = self.first_variance = variance
        self.prior_means: Floats = np.full(size, centre, np.float32)
        self.values: Floats = self.prior_means.copy()
        self.regression = Regression(design, 1, variance, rng) if design else None

    def on_known(self) -> Floats:
        return kernels.gather(self.values, self.known_owners)

    def on_unlabelled(self) -> Floats:
        return kernels.gather(self.values, self.unlabelled_owners)

    def redraw(
        self,
        partners: Floats,
        weights: Floats,
        residuals: Floats,
        reflection: float,
        extra: Pull | None = None,
    ) -> None:
        """Draw new values, where a rating holds value * partner, and keep `residuals` true."""
        old, old_means, prior = self.values, self.prior_means, 1 / self.variance
        precision, slope = kernels.collect(
            self.known_owners, partners, weights, residuals, len(old)
        )
        if extra:
            precision, slope = precision + extra[0], slope + extra[1]
        if self.regression:
            # With the own parts integrated out, which mixes quickly however sparse the data.
            precision += 1e-9
            observed = old + slope / precision
            errors = observed - old_means
            self.regression.redraw(errors[:, None], precision / (precision * self.variance + 1))
            self.prior_means = observed - errors
        noise = self.rng.standard_normal(len(old), np.float32)
        self.values, squares, trust = _redraw(
            old,
            old_means,
            self.prior_means,
            precision,
            slope,
            noise,
            np.float32(prior),
            np.float32(reflection),
        )
        # Left free, the terms' means trade off against each other and the chain drifts.
        self.values -= self.values @ self.shares - self.centre
        kernels.subtract(self.known_owners, partners, self.values - old, residuals)
        self.variance = learnt_variance(self.first_variance, squares, trust)


def learnt_variance(first: float, squares: Any, trust: Any) -> Any:
    """MacKay's (1992) update. A Gibbs draw barely moves when owners have few rows.

    `squares` sums the own parts' squared posterior means, and `trust` the data's share in each.
    """
    return (PRIOR_DRAWS * first + squares) / (PRIOR_DRAWS + trust)


@compiled(fastmath=True, error_model="numpy")
def _redraw(
    old: Floats,
    old_means: Floats,
    means: Floats,
    precision: Floats,
    slope: Floats,
    noise: Floats,
    prior: np.float32,
    reflection: np.float32,
) -> tuple[Floats, float, float]:
    """Each value follows its prior mean's move, and is then reflected about the new posterior's."""
    values, squares, trust = np.empty_like(old), 0.0, 0.0
    for n in range(len(old)):
        posterior = precision[n] + prior
        step = reflected(
            posterior, slope[n] - prior * (old[n] - old_means[n]), noise[n], reflection
        )
        values[n] = old[n] + step + (means[n] - old_means[n]) * prior / posterior
        squares += ((slope[n] + precision[n] * (old[n] - means[n])) / posterior) ** 2
        trust += precision[n] / posterior
    return values, squares, trust
