"""Compiled loops over sparse matrices, each of which comes as its three arrays."""

from typing import Any

import numpy as np

from features.arrays import Floats, Integers
from features.compiled import compiled


@compiled()
def row_dots(left: Any, right: Any, left_rows: Integers, right_rows: Integers) -> Floats:
    """Each of a left row's cells is looked up in the right row, which may be far longer."""
    (starts, columns, cells), (other_starts, other_columns, other_cells) = left, right
    dots = np.zeros(len(left_rows), np.float32)
    for pair in range(len(dots)):
        low, end = other_starts[right_rows[pair]], other_starts[right_rows[pair] + 1]
        for at in range(starts[left_rows[pair]], starts[left_rows[pair] + 1]):
            low += np.searchsorted(other_columns[low:end], columns[at])
            if low < end and other_columns[low] == columns[at]:
                dots[pair] += cells[at] * other_cells[low]
    return dots
