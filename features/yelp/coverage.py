"""Whether the profiles' totals cover the hidden ratings.

Totals always know the training rows, so a model learns to lean on them. That holds for the test
only if they know its rows as well. The checks here read no hidden rating.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from features.arrays import Flags, Floats, Integers, sums
from features.columns import OTHER_SIDE, PAIR
from features.dataset import Dataset
from features.yelp.fields import AVERAGE_STARS, REVIEW_COUNT, ROUNDING

DEVIATIONS = 4
LEAST_OWNERS = 10
# Real counts are often a little out of date, and rounding makes many averages match by chance.
STALE_SHARE, MOSTLY = 0.02, 0.5
COPIED_SHARE = 0.97
# In squared stars: one rating's noise, and how an owner's mean elsewhere differs from that here.
RATING_VARIANCE, ELSEWHERE_DRIFT = 1.0, 0.05
SHRINKAGE = 5


def why_not_covered(data: Dataset, side: str, hidden: list[pl.DataFrame]) -> str | None:
    """Why this side's totals cannot be trusted with each of these sets of pairs, if they cannot."""
    hidden = [pairs.join(data.known, PAIR, how="anti").unique(PAIR) for pairs in hidden]
    if not any(map(len, hidden)):
        return "there are no hidden pairs to check them on"
    totals = _Totals(data, side, pl.concat(pairs.select(PAIR) for pairs in hidden).unique())
    for pairs in filter(len, hidden):
        if totals.counts_leave_out(pairs):
            return "their counts leave out hidden ratings"
        if totals.averages_are_the_known_means(pairs) or totals.averages_ignore(pairs):
            return "their averages leave out hidden ratings"
    return None


@dataclass(frozen=True)
class _Totals:
    data: Dataset
    side: str
    hidden: pl.DataFrame

    def counts_leave_out(self, pairs: pl.DataFrame) -> bool:
        """Counts fall short of the rows present: mostly, or just where these pairs are many."""
        asked, present = self._counts(pairs), self._known + self._counts(self.hidden)
        count = self._stated(REVIEW_COUNT)
        short, judged = count < present, np.isfinite(count) & (asked > 0)
        if not judged.any() or short[judged].mean() < STALE_SHARE:
            return False
        share = asked.sum() / present.sum()
        excess = (asked - share * present)[short].sum()
        by_chance = np.sqrt(share * (1 - share) * present[short].sum())
        return bool(short[judged].mean() > MOSTLY or excess > DEVIATIONS * by_chance)

    def averages_are_the_known_means(self, pairs: pl.DataFrame) -> bool:
        """Judged on the owners who have no other hidden pair, which could explain a difference."""
        asked, average = self._counts(pairs), self._stated(AVERAGE_STARS)
        judged: Flags = (asked > 0) & (self._known > 0) & np.isfinite(average)
        judged &= asked == self._counts(self.hidden)
        gaps = np.abs(average - self._known_sum / np.maximum(self._known, 1))[judged]
        copied = gaps <= ROUNDING[self.side] / 2 + 1e-6
        # Coarse rounding needs more owners, since most of them match anyway.
        least = LEAST_OWNERS * (1 + 10 * ROUNDING[self.side])
        return bool(len(copied) >= least and copied.mean() >= COPIED_SHARE)

    def averages_ignore(self, pairs: pl.DataFrame) -> bool:
        """A covered pair adds its partner's bias to the owner's total: a slope of one, not zero."""
        data, known, size = self.data, self._known, len(self._known)
        other, count = OTHER_SIDE[self.side], self._stated(REVIEW_COUNT)
        bias = data.biases.of(other)
        company = sums(pairs[self.side].to_numpy(), bias[pairs[other].to_numpy()], size)
        unseen, level = count - known, data.biases.mean + data.biases.of(self.side)
        surprise = self._stated(AVERAGE_STARS) * count - self._known_sum - unseen * level
        judged = np.isfinite(surprise) & (company != 0) & (unseen > 0)
        if judged.sum() < LEAST_OWNERS * DEVIATIONS:
            return False
        variance = (
            unseen * RATING_VARIANCE
            + unseen**2 * (ELSEWHERE_DRIFT + RATING_VARIANCE / (known + SHRINKAGE))
            + (count * ROUNDING[self.side]) ** 2 / 12
        )
        # The other terms take up a level elsewhere that differs from the one here.
        terms = np.column_stack([company, unseen, unseen * level, self._counts(pairs), surprise])
        scaled = terms[judged] / np.sqrt(variance[judged, None])
        solver = np.linalg.pinv(scaled[:, :-1])
        coefficients = solver @ scaled[:, -1]
        error = np.linalg.norm(solver[0] * (scaled[:, -1] - scaled[:, :-1] @ coefficients))
        return bool(coefficients[0] < min(MOSTLY, 1 - (DEVIATIONS - 1) * error))

    @cached_property
    def _known(self) -> Integers:
        return self._counts(self.data.known)

    @cached_property
    def _known_sum(self) -> Floats:
        return sums(self.data.known[self.side].to_numpy(), self.data.target, len(self._known))

    def _counts(self, pairs: pl.DataFrame) -> Integers:
        return self.data.counts(self.side, pairs)

    def _stated(self, column: str) -> Floats:
        return self.data.sides.table(self.side)[column].to_numpy()
