"""One side's histories: which other ratings a pair is shown, and what it is told of each."""

from collections.abc import Collection

import numpy as np
import polars as pl

from features.arrays import Floats, Integers
from features.columns import OTHER_SIDE, PAIR, RATING, TIME
from features.dataset import Dataset
from features.matrices import cell_keys
from features.timeline import clock

SHRINKAGE = 4
# The share of the unlabelled pairs that must follow their side's ratings, for time to run one way.
MOSTLY = 0.9


class Tokens:
    """The known ratings in the order of their user or item, and then of time.

    If the unlabelled pairs follow all their side's ratings, a pair is shown earlier ones only. That
    makes every training row like a test row.
    """

    def __init__(
        self, data: Dataset, side: str, length: int, groups: Collection[str], seed: int
    ) -> None:
        from solution.ratings.history.likeness import likenesses

        self.side, self.length, self.data, known = side, length, data, data.known
        self.timed = "time" in groups and data.dated
        other = OTHER_SIDE[side]
        by_time = pl.arg_sort_by(side, self._clock(known), *[TIME] * (TIME in known), other)
        order = known.select(by_time).to_series().to_numpy()
        self.places = np.argsort(order)
        self.starts = np.concatenate([[0], data.counts(side, known).cumsum()])
        self.keys = self._keys(known)[order]
        self.partners = known[other].to_numpy()[order]
        self.ratings = _rating_traits(data, other)[order]
        self.totals = np.vstack([np.zeros(2), self.ratings[:, :2].cumsum(axis=0, dtype=float)])
        self.likenesses = list(likenesses(data, other, groups, seed))
        self.everyone = np.sort(self._keys(data.pairs))
        self.everyones_starts = np.concatenate([[0], data.counts(side, data.pairs).cumsum()])
        asked = data.unlabelled
        is_last = self._places(asked) == self.starts[asked[side].to_numpy() + 1]
        self.past_only = self.timed and is_last.sum() > MOSTLY * len(asked)

    def describe(self, pairs: pl.DataFrame, rows: Integers | None) -> tuple[Floats, Floats]:
        """Pairs by tokens by traits, and a summary for each pair. Known pairs have `rows`.

        The first trait is one, and padding is all zeros.
        """
        owners, keys = pairs[self.side].to_numpy(), self._keys(pairs)
        place = self._places(pairs) if rows is None else self.places[rows]
        own = int(rows is not None)
        start = self.starts[owners]
        # In the history without the pair's own rating.
        end = place if self.past_only else self.starts[owners + 1] - own
        first = np.maximum(np.minimum(place - self.length // 2, end - self.length), start)
        shown = first[:, None] + np.arange(self.length)
        is_real, steps = shown < end[:, None], shown - place[:, None] + 0.5
        shown = np.where(is_real, shown + own * (steps > 0), 0)

        gaps = (self.keys[shown] - keys[:, None]).astype(np.float32)
        partners = np.where(is_real, self.partners[shown], -1).astype(np.int32)
        partner = pairs[OTHER_SIDE[self.side]].to_numpy().astype(np.int32)
        traits = [
            np.ones(shown.shape, np.float32),
            *np.moveaxis(self.ratings[shown], -1, 0),
            *(likeness(partner, partners) for likeness in self.likenesses),
        ]
        if self.timed:
            traits += [gaps == 0, _size(gaps), np.sign(steps), np.abs(steps) ** -0.5]
        tokens = np.stack(traits, axis=-1, dtype=np.float32) * is_real[..., None]

        count = end - start
        total = self.totals[place] - self.totals[start]
        if not self.past_only:
            total += self.totals[end + own] - self.totals[place + own]
        summary = [*(total.T / (count + SHRINKAGE)), _size(count)]
        if self.timed:
            summary += self._rhythm(owners, keys)
        return tokens, np.column_stack(summary)

    def _rhythm(self, owners: Integers, keys: Integers) -> list[Floats]:
        """Where the pair stands among all of its side's, with a rating or without."""
        times = self.everyone
        start, end = self.everyones_starts[owners], self.everyones_starts[owners + 1]
        before, after = (np.searchsorted(times, keys, way) for way in ("left", "right"))
        gaps = (
            (times.take(at, mode="clip") - keys) * exists
            for at, exists in (
                (start, start < before),
                (before - 1, start < before),
                (after, after < end),
                (end - 1, after < end),
            )
        )
        counts = before - start, np.maximum(after - before, 1), end - after
        return [*map(_size, (*gaps, *counts)), after == end, start == before]

    def _clock(self, pairs: pl.DataFrame) -> pl.Series:
        return clock(self.data, pairs) if self.timed else pl.zeros(len(pairs), pl.Int64, eager=True)

    def _keys(self, pairs: pl.DataFrame) -> Integers:
        return cell_keys(pairs[self.side], self._clock(pairs)).to_numpy()

    def _places(self, pairs: pl.DataFrame) -> Integers:
        return np.searchsorted(self.keys, self._keys(pairs), "right")


def _rating_traits(data: Dataset, partner: str) -> Floats:
    """Each rating, and its distance from what the partner gives to, or gets from, any other."""
    scale, rating, centred = data.scale, pl.col(RATING), pl.col("centred")
    others = pl.len().over(partner) - pl.len().over(PAIR)
    usual = (centred.sum().over(partner) - centred.sum().over(PAIR)) / (others + SHRINKAGE)
    traits = data.known.with_columns(centred=(rating - rating.mean()) / scale.unit).select(
        centred,
        residual=centred - usual,
        lowest=rating < scale.levels[0] + scale.unit / 2,
        highest=rating > scale.levels[-1] - scale.unit / 2,
        others=others.log1p() / 3,
    )
    return traits.cast(pl.Float32).to_numpy(order="c")


def _size(amounts: Floats | Integers) -> Floats:
    return np.log1p(np.abs(amounts)) / 3
