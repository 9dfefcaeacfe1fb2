"""Segments by user activity and business popularity, as the Columbia study drew them."""

import numpy as np

from features.arrays import Floats, Integers

ACTIVITY_NAMES = ("0-4", "5-10", "11-20", "21+")
POPULARITY_NAMES = ("1-10", "11-30", "31+")
PAIR_NAMES = tuple(
    f"users {activity}, businesses {popularity}"
    for activity in ACTIVITY_NAMES
    for popularity in POPULARITY_NAMES
)


def by_activity(reviews: Integers | Floats) -> Integers:
    return np.digitize(reviews, (5, 11, 21))


def by_popularity(reviews: Integers | Floats) -> Integers:
    return np.digitize(reviews, (11, 31))


def by_both(user_reviews: Integers, business_reviews: Integers) -> Integers:
    return by_activity(user_reviews) * len(POPULARITY_NAMES) + by_popularity(business_reviews)
