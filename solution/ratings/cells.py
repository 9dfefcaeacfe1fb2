"""The known ratings as compressed rows, in the form that the compiled loops take."""

from typing import NamedTuple, Self

import numpy as np

from features.arrays import Floats, Integers


class Cells(NamedTuple):
    """Owner `o` has the cells from `starts[o]` up to `starts[o + 1]`, in their first order.

    Unlike a SciPy matrix, it keeps a repeated pair as separate cells.
    """

    starts: Integers
    partners: Integers
    values: Floats

    @classmethod
    def of(cls, owners: Integers, partners: Integers, values: Floats, size: int) -> Self:
        order = np.argsort(owners, kind="stable")
        starts = np.concatenate([[0], np.bincount(owners, minlength=size).cumsum()])
        return cls(starts, partners[order], values[order].astype(float))
