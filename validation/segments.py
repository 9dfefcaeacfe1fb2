"""Segments by user activity and item popularity, as the Columbia study drew them."""

import numpy as np

from features.arrays import Floats, Integers

ACTIVITY_NAMES = ("0-4", "5-10", "11-20", "21+")
POPULARITY_NAMES = ("1-10", "11-30", "31+")


def pair_names(items: str) -> tuple[str, ...]:
    return tuple(
        f"users {activity}, {items} {popularity}"
        for activity in ACTIVITY_NAMES
        for popularity in POPULARITY_NAMES
    )


def by_activity(ratings: Integers | Floats) -> Integers:
    return np.digitize(ratings, (5, 11, 21))


def by_popularity(ratings: Integers | Floats) -> Integers:
    return np.digitize(ratings, (11, 31))


def by_both(user_ratings: Integers, item_ratings: Integers) -> Integers:
    return by_activity(user_ratings) * len(POPULARITY_NAMES) + by_popularity(item_ratings)
