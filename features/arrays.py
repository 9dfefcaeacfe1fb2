"""Names for array types, and sums by code."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Columns: TypeAlias = dict[str, Floats]


def sums(codes: Integers, values: Floats, size: int) -> Any:
    """The sum of the values for each code below `size`."""
    return np.bincount(codes, values, size).astype(float, copy=False)
