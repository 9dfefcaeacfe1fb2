"""Businesses as points in the space of their visitors, for when nothing else is known of them."""

from dataclasses import dataclass
from typing import Self

from features.arrays import Integers
from features.directory import Directory
from features.matrices import Sparse, unit_rows
from solution.lists.ranking import REASONS, best


@dataclass(frozen=True)
class Visitors:
    """`points` has a row of length one for each business."""

    directory: Directory
    points: Sparse

    @classmethod
    def of(cls, directory: Directory) -> Self:
        return cls(directory, unit_rows(Sparse(directory.liked.T)))

    def shared(self, business: int, other: int) -> str:
        both = self.points[[business]].multiply(self.points[[other]])
        return f"shares {both.nnz:,} of its visitors"

    def describe(self, members: Integers) -> str:
        """A cluster's name: its most visited businesses."""
        famous = best(self.directory.popularity, members, REASONS)
        return " / ".join(map(self.directory.name_of, famous))
