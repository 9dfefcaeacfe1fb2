"""Side columns that were computed from the training ratings, such as an item's mean.

Such a column knows every training row's answer and no test row's, so a model learns to trust it
and is let down. It shows by being too good: nothing from outside can predict an item's mean rating
more closely than the noise of that mean allows.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
import scipy

from features.arrays import Floats, Integers, sums
from features.columns import OTHER_SIDE, PAIR, RATING
from features.sides import CATEGORY, LABEL, NUMBER, Field, Sides

LEAST_OWNERS = 25
MOST_OWNERS = 2000
OWNERS_PER_BIN, MOST_BINS = 10, 16
# A leak leaves under this share of the noise, and a share that chance gives only so rarely.
NOISE_LEFT, RARITY = 0.5, 1e-6


def leaking_fields(known: pl.DataFrame, sides: Sides) -> list[Field]:
    leaking: list[Field] = []
    for side in PAIR:
        if fields := sides.select(side, NUMBER, CATEGORY):
            summaries = _summaries(known, side, len(sides.column(fields[0])))
            leaking += (field for field in fields if _leaks(sides.column(field), *summaries))
    return leaking


def any_pair_column_leaks(
    known: pl.DataFrame, pairs: pl.DataFrame, columns: list[Floats], shape: tuple[int, int]
) -> bool:
    """Whether values for each pair hold the users' figures, the items', or a sum of both."""
    if not columns:
        return False
    codes, mean = [pairs[side].to_numpy() for side in PAIR], known[RATING].to_numpy().mean()
    summaries = [_summaries(known, side, size) for side, size in zip(PAIR, shape, strict=True)]
    effects = [
        np.where(counts, means[:, 0] - mean, 0)[owners]
        for (counts, means, _), owners in zip(summaries, codes, strict=True)
    ]
    design = np.column_stack([*effects, np.ones(len(pairs))])
    for values in columns:
        finite = np.isfinite(values)
        slopes = np.linalg.lstsq(design[finite], values[finite])[0]
        for own, other in ((0, 1), (1, 0)):
            # In a sum, the other side's part would pass for the noise that an honest figure has.
            for part in (values, values - slopes[other] * effects[other]):
                by_code = np.full(shape[own], np.nan)
                by_code[codes[own][finite]] = part[finite]
                if _leaks(pl.Series(by_code, nan_to_null=True), *summaries[own]):
                    return True
    return False


def _leaks(column: pl.Series, counts: Integers, means: Floats, noise: Floats) -> bool:
    """The column has a value, or a null, for each code of the side that the rest summarise."""
    return any(
        _too_good(_design(column.gather(rows), counts[rows]), means[rows], noise[rows])
        for rows in _strata(np.where(column.is_null().to_numpy(), 0, counts))
    )


def _summaries(known: pl.DataFrame, side: str, size: int) -> tuple[Integers, Floats, Floats]:
    """Each owner's count, mean of several statistics, and the sampling variance of those means."""
    owners, ratings = known[side].to_numpy(), known[RATING].to_numpy()
    counts = np.bincount(owners, minlength=size)
    some = np.maximum(counts, 1)
    spread = (ratings - (sums(owners, ratings, size) / some)[owners]) ** 2
    above = (ratings > cut for cut in np.unique(np.quantile(ratings, [0.15, 0.5, 0.85])))
    statistics = [ratings, spread, *(flag * 1.0 for flag in above if 0.05 < flag.mean() < 0.95)]
    means = np.column_stack([sums(owners, values, size) / some for values in statistics])
    freedom = len(ratings) - np.count_nonzero(counts)
    within = [
        ((values - mean[owners]) ** 2).sum() / freedom if freedom else values.var() / 2
        for values, mean in zip(statistics, means.T, strict=True)
    ]
    # Whoever has rated nearly everything is no random sample, and their mean varies less.
    unseen = (1 - counts / known[OTHER_SIDE[side]].n_unique()).clip(min=0.01)
    return counts, means, np.outer(unseen / some, within)


def _strata(counts: Integers) -> Iterator[Integers]:
    """All the owners, then those of like counts: a sum or a maximum gives most away with few."""
    bands = np.frexp(counts)[1]
    for members in (counts > 0, *(bands == band for band in np.unique(bands[counts > 0]))):
        rows = np.flatnonzero(members)
        if len(rows) >= LEAST_OWNERS:
            yield rows[:: len(rows) // MOST_OWNERS + 1]


def _design(column: pl.Series, counts: Integers) -> Floats:
    """Regressors that can undo a sum, shrinkage, a root, and any rounding or ranking."""
    bins = min(len(column) // OWNERS_PER_BIN, MOST_BINS)
    if column.dtype == pl.String:
        tally = column.alias(LABEL).value_counts()
        common = tally.sort("count", LABEL, descending=True)[LABEL].head(bins)
        terms = [(column == label).to_numpy() for label in common]
    else:
        values = column.cast(pl.Float64).to_numpy()
        values = values / (np.abs(values).max() or 1)
        steps = [values > edge for edge in np.unique(np.quantile(values, np.arange(bins) / bins))]
        terms = [values, values**2, values / counts, *steps]
    return np.column_stack([np.ones(len(column)), 1 / counts, *terms])


def _too_good(design: Floats, means: Floats, noise: Floats) -> bool:
    for mean, variance in zip(means.T, noise.T, strict=True):
        if not variance.all():
            continue
        (alone, _), (left, freedom) = (
            _unexplained(regressors, mean, variance) for regressors in (design[:, :2], design)
        )
        by_chance = scipy.special.chdtri(freedom, 1 - RARITY) / freedom
        if alone > NOISE_LEFT and left < min(NOISE_LEFT, NOISE_LEFT * alone, by_chance):
            return True
    return False


def _unexplained(design: Floats, mean: Floats, variance: Floats) -> tuple[float, int]:
    """The reduced chi-squared of a weighted regression, and its degrees of freedom."""
    design, mean = design / np.sqrt(variance)[:, None], mean / np.sqrt(variance)
    coefficients, _, rank, _ = np.linalg.lstsq(design, mean)
    freedom = int(len(mean) - rank)
    return float(((mean - design @ coefficients) ** 2).sum() / freedom), freedom
