"""Rows by their user's activity or their item's popularity, with cold ones apart."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from features.arrays import Integers

COLD = "cold"


@dataclass(frozen=True)
class Grouping:
    """Each row's position in `names`, the first of which is COLD. `who` have so many `unit`."""

    who: str
    unit: str
    axis: str
    caption: str
    names: tuple[str, ...]
    codes: Integers

    def phrase(self, code: int) -> str:
        return f"{self.who} with {self.names[code]} {self.unit}" if code else f"cold {self.who}"


# From a dataset and some of its unlabelled rows.
Grouper: TypeAlias = Callable[[Any, Integers], list[Grouping]]
