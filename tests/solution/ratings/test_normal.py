"""The tabulated normal distribution, against SciPy's."""

import numpy as np
from scipy.stats import norm, truncnorm

from solution.ratings.bayes.normal import band_probabilities, truncated

CUTS = np.float32([-1.5, -0.2, 0.1, 2.0])
EDGES = np.float32([-1e6, *CUTS, 1e6])
RNG = np.random.default_rng(0)
MEANS, SHARPNESS = (RNG.uniform(*ends, 2000).astype(np.float32) for ends in ((-1, 1), (0.3, 1.2)))


def test_band_probabilities():
    expected = np.diff(norm.cdf((EDGES[:, None] - MEANS * 9) * SHARPNESS), axis=0)
    np.testing.assert_allclose(band_probabilities(CUTS, MEANS * 9, SHARPNESS), expected, atol=1e-5)


def test_a_truncated_draw_is_the_quantile_within_its_band():
    bands = RNG.integers(5, size=2000, dtype=np.uint8)
    uniform = RNG.uniform(0.05, 0.95, 2000).astype(np.float32)
    low, high = ((EDGES[bands + n] - MEANS) * SHARPNESS for n in (0, 1))
    drawn = truncated(EDGES, bands, MEANS, SHARPNESS, uniform)
    np.testing.assert_allclose(drawn, truncnorm.ppf(uniform, low, high) / SHARPNESS, atol=0.01)
