"""Loops over each pair's neighbourhood. A sparse matrix comes as its three arrays."""

from typing import Any

import numpy as np

from features.arrays import Floats, Integers
from features.compiled import compiled


@compiled(fastmath=True)
def path_sums(
    users: Integers,
    items: Integers,
    histories: Any,
    fans: Any,
    rarity: Floats,
    activity: Floats,
    sums: Floats,
) -> None:
    """Over the item's fans who share items with the user, the figures that `graph.PATHS` names."""
    (starts, own, weights), (ends, others, strengths) = histories, fans
    shared = np.zeros((len(activity), 2), np.float32)
    for pair in range(len(users)):
        user = users[pair]
        if pair == 0 or user != users[pair - 1]:
            for at in range(starts[user], starts[user + 1]):
                for fan in others[ends[own[at]] : ends[own[at] + 1]]:
                    shared[fan, 0] += weights[at]
                    shared[fan, 1] += weights[at] * rarity[own[at]]
            shared[user] = 0
        count = overlap = cosines = squares = nearest = flow = sharp = widest = np.float32(0)
        for at in range(ends[items[pair]], ends[items[pair] + 1]):
            fan, strength = others[at], strengths[at]
            cosine = shared[fan, 0] / np.sqrt(activity[fan] * activity[user])
            share = shared[fan, 1] / activity[fan]
            count += strength * (shared[fan, 0] > 0)
            overlap += strength * shared[fan, 0]
            cosines += strength * cosine
            squares += strength * cosine * cosine
            flow += strength * share
            sharp += strength * share * shared[fan, 1]
            nearest, widest = max(nearest, cosine), max(widest, share)
        sums[pair] = (count, overlap, cosines, squares, nearest, flow, sharp, widest)
        if pair + 1 == len(users) or user != users[pair + 1]:
            for item in own[starts[user] : starts[user + 1]]:
                for fan in others[ends[item] : ends[item + 1]]:
                    shared[fan, 0] = shared[fan, 1] = 0


@compiled(fastmath=True)
def distance_sums(
    points: Floats, own: Integers, partners: Integers, members: Any, sums: Floats
) -> None:
    """From each pair's `own` point to those of its partner's members: what `DISTANCES` names."""
    starts, others, weights = members
    for pair in range(len(own)):
        point = points[own[pair]]
        total = distances = closeness = np.float32(0)
        nearest = np.float32(1e30)
        for at in range(starts[partners[pair]], starts[partners[pair] + 1]):
            other, square = points[others[at]], np.float32(0)
            for axis in range(len(point)):
                square += (point[axis] - other[axis]) ** 2
            total += weights[at]
            distances += weights[at] * np.sqrt(square)
            closeness += weights[at] / (np.float32(1) + square) ** 2
            nearest = min(nearest, square)
        if total:
            sums[pair] = (distances / total, np.sqrt(nearest), closeness / total, closeness)
