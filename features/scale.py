"""The scale of the ratings."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from features.arrays import Floats, Integers

MOST_LEVELS = 11


@dataclass(frozen=True)
class Scale:
    """Ratings run from `low` to `high`, and ordinal models give a probability to each of `levels`.

    On a `discrete` scale those are the ratings that occur. On any other they are a grid over them.
    """

    low: float
    high: float
    levels: tuple[float, ...]
    discrete: bool = True

    @classmethod
    def of(cls, ratings: Floats, bounds: tuple[float, float] | None = None) -> Self:
        levels = np.unique(ratings)
        low, high = bounds or levels[[0, -1]].tolist()
        if len(levels) <= MOST_LEVELS:
            return cls(low, high, tuple(levels.tolist()))
        # Halfway between even steps and quantiles: fine where ratings crowd, with no wide gap.
        steps = np.linspace(0, 1, MOST_LEVELS)
        even = np.linspace(levels[0], levels[-1], MOST_LEVELS)
        grid = (np.quantile(ratings, steps) + even) / 2
        return cls(low, high, tuple(grid.tolist()), discrete=False)

    @property
    def values(self) -> Floats:
        return np.array(self.levels, np.float32)

    @property
    def unit(self) -> float:
        """A quarter of the levels' range: one step of 1 to 5. Penalties and steps are set in it."""
        return (self.levels[-1] - self.levels[0]) / 4 or 1.0

    def clip(self, ratings: Floats) -> Floats:
        return ratings.clip(self.low, self.high)

    def nearest(self, ratings: Floats) -> Integers:
        """The position of each rating's nearest level."""
        return self._position(ratings).round().astype(np.intp)

    def shares(self, ratings: Floats) -> Floats:
        """Ratings by levels: each is shared between the two nearest, so that its mean stays."""
        distances = np.abs(self._position(ratings)[:, None] - np.arange(len(self.levels)))
        return np.maximum(1 - distances, 0).astype(np.float32)

    def __str__(self) -> str:
        steps = f"in {len(self.levels)} levels" if self.discrete else "taken as continuous"
        return f"{self.low:g} to {self.high:g}, {steps}"

    def _position(self, ratings: Floats) -> Floats:
        return np.interp(ratings, self.levels, np.arange(len(self.levels)))


BINARY = Scale(0.0, 1.0, (0.0, 1.0))
