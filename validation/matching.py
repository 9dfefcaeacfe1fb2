"""Held-out users as stand-ins for test users of like activity.

F1 rises steeply with activity, so a plain mean over held-out users says little about a few heavy
test users.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from features.arrays import Floats, Integers

NEIGHBOURS = 24
LEAST_NEIGHBOURS = 2
STAND_INS = 1000


@dataclass(frozen=True)
class Matching:
    """Test user i may be played by the held-out users `order[first[i]:stop[i]]`."""

    order: Integers
    first: Integers
    stop: Integers

    @classmethod
    def by_activity(cls, held_out: Floats, test: Floats, neighbours: int = NEIGHBOURS) -> Self:
        """Match the users nearest in visible visits, with all who tie. No test user matches all."""
        order = np.argsort(held_out, kind="stable")
        ranked = np.log1p(held_out[order].astype(float))
        wanted, which = np.unique(test if len(test) else held_out, return_inverse=True)
        distances = np.abs(ranked - np.log1p(wanted.astype(float))[:, None])
        reach = np.sort(distances, axis=1)[:, min(neighbours, len(ranked)) - 1]
        near = distances <= reach[:, None]
        first = near.argmax(axis=1)
        return cls(order, first[which], (first + near.sum(axis=1))[which])

    @classmethod
    def closely(cls, held_out: Floats, test: Floats) -> Self:
        """With no more neighbours than it takes to have enough stand-ins in all.

        The heaviest users' neighbours are mostly lighter, so a wide choice understates their F1.
        """
        wanted = STAND_INS // max(len(test), 1)
        return cls.by_activity(held_out, test, min(max(wanted, LEAST_NEIGHBOURS), NEIGHBOURS))

    def weights(self) -> Floats:
        """How many test users each held-out user stands for."""
        share, size = 1 / (self.stop - self.first), len(self.order) + 1
        steps = np.bincount(self.first, share, size) - np.bincount(self.stop, share, size)
        weights = np.empty(len(self.order))
        weights[self.order] = np.cumsum(steps)[:-1].clip(min=0)
        return weights

    def draw(self, rng: np.random.Generator) -> Integers:
        """A stand-in for each test user."""
        return self.order[rng.integers(self.first, self.stop)]
