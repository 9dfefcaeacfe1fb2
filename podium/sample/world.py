"""Users and businesses, with the hidden traits that decide who goes where and likes what."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from numpy.random import Generator

from podium.sample.words import invent_ids

CITIES = 3
CATEGORIES = 12
RANK = 4
CIRCLE_SIZE = 12
# Days since 1970: from 2010 to the middle of 2018.
FIRST_DAY, LAST_DAY = 14_610, 17_713


@dataclass(frozen=True)
class Size:
    """How much to generate. Strangers have a profile, but no rating in the task."""

    users: int = 1_000
    businesses: int = 800
    ratings: int = 20_000
    strangers: int = 300
    stranger_businesses: int = 100
    tips: int = 4_000
    review_words: int = 16
    stranger_friends: int = 4  # on each profile, on average

    def scaled(self, scale: float) -> Self:
        """More or fewer rows of the same kind."""
        counts = ("users", "businesses", "ratings", "strangers", "stranger_businesses", "tips")
        return replace(self, **{name: round(getattr(self, name) * scale) for name in counts})


@dataclass(frozen=True, eq=False)
class Users:
    """One entry a user, strangers last. A circle of friends shares a city and much of its taste."""

    ids: pl.Series
    circle: np.ndarray
    city: np.ndarray
    activity: np.ndarray
    bias: np.ndarray
    taste: np.ndarray
    joined: np.ndarray

    @classmethod
    def draw(cls, rng: Generator, count: int) -> Self:
        circle = np.arange(count) // CIRCLE_SIZE
        return cls(
            ids=invent_ids(rng, count),
            circle=circle,
            city=circle % CITIES,
            activity=rng.lognormal(0, 1, count),
            bias=_alike(rng, circle, 1).ravel() * 0.5,
            taste=_alike(rng, circle, RANK),
            joined=rng.integers(FIRST_DAY, LAST_DAY - 365, count),
        )


@dataclass(frozen=True, eq=False)
class Businesses:
    """One entry a business, strangers last. Style follows the category, and quality the brand."""

    ids: pl.Series
    brand: np.ndarray  # the first business of its chain; for most, the business itself
    category: np.ndarray
    city: np.ndarray
    popularity: np.ndarray
    bias: np.ndarray
    style: np.ndarray

    @classmethod
    def draw(cls, rng: Generator, count: int) -> Self:
        chain = rng.integers(1 + count // 40, size=count)
        brand = np.where(rng.random(count) < 0.2, chain, np.arange(count))
        category = rng.integers(CATEGORIES, size=count)[brand]
        bias = 0.3 * _alike(rng, category, 1).ravel() + 0.45 * _alike(rng, brand, 1).ravel()
        return cls(
            ids=invent_ids(rng, count),
            brand=brand,
            category=category,
            city=rng.integers(CITIES, size=count),
            popularity=rng.lognormal(0.4 * bias, 1),
            bias=bias,
            style=_alike(rng, category, RANK),
        )


@dataclass(frozen=True, eq=False)
class World:
    """Its methods take arrays of positions, which broadcast against each other."""

    size: Size
    users: Users
    businesses: Businesses

    @classmethod
    def draw(cls, rng: Generator, size: Size) -> Self:
        return cls(
            size,
            Users.draw(rng, size.users + size.strangers),
            Businesses.draw(rng, size.businesses + size.stranger_businesses),
        )

    def affinity(self, user: np.ndarray, business: np.ndarray) -> np.ndarray:
        """How well a business's style suits a user's taste, with a variance of about 1."""
        match = np.vecdot(self.users.taste[user], self.businesses.style[business])
        return np.asarray(match / np.sqrt(RANK))

    def appeal(self, user: np.ndarray, business: np.ndarray) -> np.ndarray:
        """What taste and a shared city add to the log odds of a visit."""
        is_local = self.users.city[user] == self.businesses.city[business]
        return np.asarray(self.affinity(user, business) + 3 * is_local)


def _alike(rng: Generator, group: np.ndarray, traits: int) -> np.ndarray:
    """Standard normal traits, with 64% of their variance shared within each group."""
    shared = rng.normal(size=(int(group.max()) + 1, traits))[group]
    return np.asarray(rng.normal(0.8 * shared, 0.6))
