"""Weights that make held-out ratings resemble the test's, by raking (Deming and Stephan 1940)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
import scipy

from features.arrays import Floats, Integers
from features.columns import DAY, HAS_PROFILE, ITEM, PAIR, USER
from features.dataset import Dataset
from features.matrices import cell_keys
from features.timeline import Timeline

# A difference that chance gives more often than this is already inside the interval.
SIGNIFICANCE = 0.001
LEAST_ROWS = 10
MOST_UNMATCHED_SHARE = 0.03
SWEEPS = 20


@dataclass(frozen=True)
class Reweighting:
    """`weights` average one, and even out the traits that `differ`.

    `lacking` names a trait in which too many test rows are like no held-out row.
    """

    weights: Floats
    differ: list[str]
    lacking: str | None = None

    @property
    def effective_rows(self) -> float:
        """Kish's (1965) effective sample size: none if the test is not represented."""
        return 0.0 if self.lacking else effective_size(self.weights)


def effective_size(weights: Floats | Integers) -> float:
    return float(weights.sum() ** 2 / max(weights @ weights, 1e-30))


def reweight(
    train: Dataset, held_out: pl.DataFrame, final: Dataset, test: pl.DataFrame
) -> Reweighting:
    """`held_out` is predicted from `train`, and `test` from `final`."""
    weights, margins, lacking = np.ones(len(held_out)), {}, None
    if test.is_empty():
        return Reweighting(weights, [])
    growth = len(final.known) / len(train.known)
    traits = zip(_traits(train, held_out, growth), _traits(final, test, 1), strict=True)
    for (name, ours), (_, theirs) in traits:
        ours, theirs = _merged(ours, theirs)
        size = max(ours.max(), theirs.max()) + 1
        have, want = (np.bincount(bands, minlength=size) for bands in (ours, theirs))
        if _differ(have, want):
            margins[name] = ours, want / len(test)
            if want[have < LEAST_ROWS].sum() > MOST_UNMATCHED_SHARE * len(test):
                lacking = lacking or name
    for _ in range(SWEEPS):
        for bands, shares in margins.values():
            weights *= (shares / np.bincount(bands, weights, len(shares)).clip(min=1e-30))[bands]
    if not weights.any():
        return Reweighting(np.ones(len(held_out)), [], lacking or ", ".join(margins))
    return Reweighting(weights / weights.mean(), list(margins), lacking)


def _traits(data: Dataset, pairs: pl.DataFrame, growth: float) -> Iterator[tuple[str, Integers]]:
    """Bands that double in width. Those of one sign differ in degree, and the signs in kind."""
    for side in PAIR:
        codes = pairs[side].to_numpy()
        known, secret = (data.counts(side, rows)[codes] for rows in (data.known, data.unlabelled))
        activity = np.where(known > 0, _band(known * growth), -_band(secret))
        yield f"the {side}s' numbers of ratings", activity
        profiled = data.sides.table(side)[HAS_PROFILE].to_numpy()[codes]
        yield f"which {side}s have a profile", np.where(profiled, 1, -1)
    key = cell_keys(pl.col(USER), pl.col(ITEM))
    rated = pairs.select(key.is_in(data.known.select(key).to_series().implode())).to_series()
    yield "which pairs have a training rating", np.where(rated, 1, -1)
    if data.dated:
        days = Timeline.of(data.known, USER)
        since, until = days.before(pairs)[1], days.after(pairs)[1]
        gaps = _band(np.sqrt(np.nan_to_num(since, posinf=0)) + 1)
        yield "the time since the user's previous rating", gaps
        yield "which rows follow their user's training ratings", np.where(np.isinf(until), 1, -1)
        ages = data.known[DAY].to_numpy().max() - pairs[DAY].to_numpy()
        yield "their dates", np.where(ages > 0, _band(np.abs(ages) / 7 + 1), -1)


def _band(counts: Floats | Integers) -> Integers:
    return np.frexp(np.round(counts))[1]


def _merged(ours: Integers, theirs: Integers) -> tuple[Integers, Integers]:
    """Number the bands, after joining each thin one to its neighbour of the same sign."""
    edges = [0]
    for sign in (-1, 1):
        bands, counts = np.unique(ours[ours * sign > 0], return_counts=True)
        gathered = 0
        for place, band in enumerate(bands):
            gathered += counts[place]
            if min(gathered, counts[place + 1 :].sum()) >= LEAST_ROWS:
                edges.append(band)
                gathered = 0
    return np.searchsorted(sorted(edges), ours), np.searchsorted(sorted(edges), theirs)


def _differ(have: Integers, want: Integers) -> bool:
    """Pearson's chi-squared test."""
    table = np.array([have, want])[:, have + want > 0]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    statistic, freedom = ((table - expected) ** 2 / expected).sum(), table.shape[1] - 1
    return bool(freedom and scipy.special.chdtrc(freedom, statistic) < SIGNIFICANCE)
