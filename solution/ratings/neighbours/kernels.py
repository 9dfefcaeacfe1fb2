"""Similarities, one row at a time, so that no square matrix is ever held.

The words are those of the item-based method. For the user-based one, swap users and items.
"""

import numpy as np

from features.arrays import Floats, Integers
from features.compiled import compiled
from solution.ratings.cells import Cells

# Sums over the co-raters of two items, whose ratings are x and y.
COUNT, X, Y, XX, YY, XY = range(6)
ROUNDING = 1e-9


@compiled()
def weigh_neighbours(
    queries: Cells,
    by_item: Cells,
    by_user: Cells,
    votes: Floats,
    pearson: bool,
    overlap_shrinkage: float,
    most: int,
) -> tuple[Floats, Floats]:
    """For each cell of `queries`, the sums of similarity times vote, and of similarity.

    They run over the `most` similar of the items that the user rated, if positively so. Of
    equals, the user's earlier cell wins. `votes` has an entry for each cell of `by_user`.
    """
    totals, weights = np.zeros(len(queries.partners)), np.zeros(len(queries.partners))
    moments = np.zeros((len(by_item.starts) - 1, 6))
    compared_with = np.full(len(moments), -1)
    nearest, their_votes = np.empty(most + 1), np.empty(most + 1)
    for item in range(len(moments)):
        if queries.starts[item] == queries.starts[item + 1]:
            continue
        _compare(item, by_item, by_user, moments, compared_with)
        for query in range(queries.starts[item], queries.starts[item + 1]):
            user, found = queries.partners[query], 0
            for cell in range(by_user.starts[user], by_user.starts[user + 1]):
                other = by_user.partners[cell]
                if compared_with[other] != item:
                    continue
                similarity = _similarity(moments[other], pearson, overlap_shrinkage)
                if similarity > 0:
                    _insert(nearest, their_votes, found, similarity, votes[cell])
                    found = min(found + 1, most)
            for place in range(found):
                totals[query] += nearest[place] * their_votes[place]
                weights[query] += nearest[place]
    return totals, weights


@compiled()
def _compare(
    item: int, by_item: Cells, by_user: Cells, moments: Floats, compared_with: Integers
) -> None:
    """Fill in the moments of every item that shares a rater with this one, and mark it."""
    for own in range(by_item.starts[item], by_item.starts[item + 1]):
        rater, x = by_item.partners[own], by_item.values[own]
        for cell in range(by_user.starts[rater], by_user.starts[rater + 1]):
            other, y = by_user.partners[cell], by_user.values[cell]
            if compared_with[other] != item:
                compared_with[other] = item
                moments[other] = 0
            moments[other, COUNT] += 1
            moments[other, X] += x
            moments[other, Y] += y
            moments[other, XX] += x * x
            moments[other, YY] += y * y
            moments[other, XY] += x * y


@compiled(inline="always")
def _similarity(sums: Floats, pearson: bool, overlap_shrinkage: float) -> float:
    count, xx, yy, xy = sums[COUNT], sums[XX], sums[YY], sums[XY]
    if pearson:
        xx = count * xx - sums[X] * sums[X]
        yy = count * yy - sums[Y] * sums[Y]
        xy = count * xy - sums[X] * sums[Y]
    if min(xx, yy, xy) < ROUNDING:
        return 0.0
    return xy / np.sqrt(xx * yy) * (count / (count + overlap_shrinkage))


@compiled(inline="always")
def _insert(keys: Floats, values: Floats, length: int, key: float, value: float) -> None:
    """Add to the first `length` entries, keeping the keys in descending order."""
    place = length
    while place and keys[place - 1] < key:
        keys[place], values[place] = keys[place - 1], values[place - 1]
        place -= 1
    keys[place], values[place] = key, value
