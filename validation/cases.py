"""What the judge knows about scored rows, apart from their answers."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from features.arrays import Flags, Floats, Integers

MOST_LEVELS = 81  # Twentieths of a star, from 1 to 5.


@dataclass(frozen=True)
class History:
    """For each row, how often its user gave each level in their other ratings.

    Ratings that are finer than `MOST_LEVELS` allows count as the nearest of even steps.
    """

    levels: Floats
    counts: Integers

    @classmethod
    def of(
        cls, users: Integers, raters: Integers, ratings: Floats, own: Floats | None = None
    ) -> Self:
        """Count `ratings` by `raters` for each of `users`, less their `own` if it is among them."""
        levels = np.unique(ratings)
        if len(levels) > MOST_LEVELS:
            levels = np.linspace(levels[0], levels[-1], MOST_LEVELS)
        size = max(users.max(initial=0), raters.max(initial=0)) + 1
        cells = raters.astype(np.int64) * len(levels) + _nearest(levels, ratings)
        counts = np.bincount(cells, minlength=size * len(levels)).reshape(size, -1)
        return cls(levels, counts).of_users(users, own)

    def of_users(self, users: Integers | Flags, own: Floats | None = None) -> Self:
        counts = self.counts[users]
        if own is not None:
            counts = counts - (_nearest(self.levels, own)[:, None] == np.arange(len(self.levels)))
        return replace(self, counts=counts)


def _nearest(levels: Floats, ratings: Floats) -> Integers:
    return np.searchsorted((levels[:-1] + levels[1:]) / 2, ratings)


@dataclass(frozen=True)
class Cases:
    """One entry for each row. Weights make the rows, taken together, resemble the test rows.

    Rows of one of the `groups`, if there are any, share an error that no test row will have.
    """

    users: Integers
    weights: Floats
    segments: Integers
    segment_names: tuple[str, ...] = ("all",)
    history: History | None = None
    groups: Integers | None = None

    @classmethod
    def plain(cls, users: Integers, history: History | None = None) -> Self:
        """Rows of equal weight in a single segment."""
        return cls(users, np.ones(len(users)), np.zeros(len(users), int), history=history)

    def __len__(self) -> int:
        return len(self.users)

    def weighted(self, weights: Floats | None) -> Self:
        return self if weights is None else replace(self, weights=weights)

    def take(self, rows: Integers | Flags) -> Self:
        return replace(
            self,
            users=self.users[rows],
            weights=self.weights[rows],
            segments=self.segments[rows],
            history=self.history and self.history.of_users(rows),
            groups=None if self.groups is None else self.groups[rows],
        )
