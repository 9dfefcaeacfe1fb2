"""Each row's largest cells, without ever holding all the rows.

A sparse matrix comes as its three arrays. The results are `items` and `scores`, in no order, and
with -1 for no item. Of equal scores, the first to be reached stays. Indices are made unsigned in
the inner loops, which spares numba's check for negative ones.
"""

from typing import Any

import numpy as np

from features.arrays import Floats, Integers
from features.compiled import compiled


@compiled()
def _threshold(scores: Floats, keep: int) -> tuple[float, int]:
    """The `keep`th largest score, and how many that equal it are among the best `keep`.

    Bisection only counts, which vectorises, where a partition would mispredict half its branches.
    """
    low, high = scores.min(), scores.max()
    while True:
        middle = np.float32(low / 2 + high / 2)
        if not low < middle < high:
            break
        reaching = 0
        for at in range(len(scores)):
            reaching += scores[at] >= middle
        if reaching == keep:
            return float(middle), keep
        low, high = (middle, high) if reaching > keep else (low, middle)
    above = (scores > low).sum()
    return (high, keep - (scores > high).sum()) if above >= keep else (low, keep - above)


@compiled()
def _shrink(items: Integers, scores: Floats, keep: int) -> float:
    """Move the `keep` best to the front, and return a score that none of the others exceeds."""
    (least, ties), kept = _threshold(scores, keep), 0
    for at in range(len(scores)):
        score = scores[at]
        is_tie = (score == least) & (ties > 0)
        items[np.uint32(kept)], scores[np.uint32(kept)] = items[at], score
        kept += (score > least) | is_tie
        ties -= is_tie
    return least


@compiled()
def _select(values: Floats, among: Integers, floor: Any, items: Integers, scores: Floats) -> None:
    """The best values above `floor`. Each is reset as it is read, so `among` may repeat itself.

    Few beat the worst of the best so far, and those are only sorted out now and then.
    """
    keep, room = len(items), 3 * len(items)
    pool, pooled = np.empty(room, np.int32), np.empty(room, np.float32)
    least, size = np.float32(floor), 0
    for at in range(len(among)):
        item = np.uint32(among[at])
        value, values[item] = values[item], floor
        if value > least:
            pool[size], pooled[size] = item, value
            size += 1
            if size == room:
                least, size = np.float32(_shrink(pool, pooled, keep)), keep
    if size > keep:
        _shrink(pool[:size], pooled[:size], keep)
    for at in range(keep):
        items[at], scores[at] = (pool[at], pooled[at]) if at < size else (np.int32(-1), np.nan)


@compiled()
def best_of_rows(values: Floats, items: Integers, scores: Floats) -> None:
    everything = np.arange(values.shape[1]).astype(np.int32)
    for row in range(len(values)):
        _select(values[row], everything, np.float32(-np.inf), items[row], scores[row])


@compiled()
def best_of_product(
    left: Any, right: Any, excluded: Any, width: int, items: Integers, scores: Floats
) -> None:
    """The positive cells of `left @ right`. A row costs what it reaches, whatever the `width`."""
    (starts, inner, weights), (ends, columns, cells) = left, right
    sums, reached = np.zeros(width, np.float32), np.empty(0, np.int32)
    for row in range(len(starts) - 1):
        total = count = 0
        for at in range(starts[row], starts[row + 1]):
            total += ends[inner[at] + 1] - ends[inner[at]]
        if total > len(reached):
            reached = np.empty(2 * total, np.int32)
        for at in range(starts[row], starts[row + 1]):
            weight = weights[at]
            for cell in range(np.uint32(ends[inner[at]]), np.uint32(ends[inner[at] + 1])):
                column = columns[cell]
                sums[np.uint32(column)] += weight * cells[cell]
                reached[np.uint32(count)] = column
                count += 1
        for column in excluded[1][excluded[0][row] : excluded[0][row + 1]]:
            sums[column] = 0
        _select(sums, reached[:total], np.float32(0), items[row], scores[row])


@compiled()
def first_allowed(order: Integers, excluded: Any, width: int, items: Integers) -> None:
    """For each row, the first of `order` that are not excluded."""
    barred_in = np.full(width, -1, np.int32)
    for row in range(len(items)):
        for item in excluded[1][excluded[0][row] : excluded[0][row + 1]]:
            barred_in[item] = row
        count = 0
        for item in order:
            if barred_in[item] != row and count < items.shape[1]:
                items[row, count] = item
                count += 1
            elif count == items.shape[1]:
                break


@compiled()
def places_of(wanted: Integers, lists: Integers, width: int) -> Integers:
    """Where each wanted item is in its row of `lists`, or -1."""
    places, place_of = np.empty(wanted.shape, np.int32), np.full(width + 1, -1, np.int32)
    for row in range(len(lists)):
        for place in range(lists.shape[1]):
            place_of[lists[row, place]] = place
        place_of[-1] = -1
        for at in range(wanted.shape[1]):
            places[row, at] = place_of[wanted[row, at]]
        for item in lists[row]:
            place_of[item] = -1
    return places
