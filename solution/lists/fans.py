"""Items as points in the space of their fans, for when nothing else is known of them."""

from dataclasses import dataclass
from typing import Self

from features.arrays import Integers
from features.catalogue import Catalogue
from features.matrices import Sparse, unit_rows
from solution.lists.ranking import REASONS, best


@dataclass(frozen=True)
class Fans:
    """`points` has a row of length one for each item. `noun` is what a reason calls its fans."""

    catalogue: Catalogue
    points: Sparse
    noun: str

    @classmethod
    def of(cls, catalogue: Catalogue, noun: str) -> Self:
        return cls(catalogue, unit_rows(catalogue.fans), noun)

    def shared(self, item: int, other: int) -> str:
        both = self.points[[item]].multiply(self.points[[other]])
        return f"shares {both.nnz:,} of its {self.noun}"

    def describe(self, members: Integers) -> str:
        """A cluster's name: its most liked items."""
        famous = best(self.catalogue.popularity, members, REASONS)
        return " / ".join(map(self.catalogue.name_of, famous))
