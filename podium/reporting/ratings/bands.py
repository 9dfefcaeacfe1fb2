"""Users, or items, in bands by how many ratings they have."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from features.arrays import Integers
from features.columns import USER
from features.dataset import Dataset
from features.yelp.sides import YelpSides
from podium.reporting.wording import opening
from validation.segments import ACTIVITY_NAMES, POPULARITY_NAMES, by_activity, by_popularity

QUARTILES = (0.25, 0.5, 0.75)


@dataclass(frozen=True)
class Bands:
    """`positions` has the band, among `names`, of each count of ratings up to the last band's."""

    side: str
    who: str
    axis: str
    names: tuple[str, ...]
    positions: Integers

    @classmethod
    def of(cls, data: Dataset, side: str) -> Self:
        """The Columbia study's bands for Yelp. They would put all of denser data in the last."""
        nouns, counts = data.sides.nouns, data.counts(side, data.pairs)
        every = np.arange(counts.max() + 1)
        if not isinstance(data.sides, YelpSides):
            names, positions = _quartiles(counts[data.pairs[side].to_numpy()], every)
        elif side == USER:
            names, positions = ACTIVITY_NAMES, by_activity(every)
        else:
            names, positions = POPULARITY_NAMES, by_popularity(every)
        axis = f"{'User' if side == USER else opening(nouns.item)}'s {nouns.ratings}"
        return cls(side, plural(data, side), axis, names, positions)

    def codes(self, data: Dataset) -> Integers:
        """The band of each user, or item."""
        return self.positions.take(data.counts(self.side, data.pairs), mode="clip")


def plural(data: Dataset, side: str) -> str:
    return "users" if side == USER else data.sides.nouns.items


def counted(data: Dataset) -> str:
    return f"{opening(data.sides.nouns.ratings)} are counted whether they are known or hidden."


def _quartiles(counts: Integers, every: Integers) -> tuple[tuple[str, ...], Integers]:
    """Up to four bands with about as many rows each. `counts` has one for each row."""
    quartiles = np.quantile(counts, QUARTILES, method="higher").tolist()
    starts = sorted({counts.min().item(), *quartiles})
    closed = (
        f"{start:,}" if start == end - 1 else f"{start:,}-{end - 1:,}"
        for start, end in pairwise(starts)
    )
    return (*closed, f"{starts[-1]:,}+"), np.digitize(every, starts[1:])
