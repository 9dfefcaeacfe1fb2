"""Rows by their user's activity or their item's popularity, with cold ones apart."""

from dataclasses import dataclass

from features.arrays import Integers

COLD = "cold"


@dataclass(frozen=True)
class Grouping:
    """Each `validation` and `test` row's position in `names`, the first of which is COLD.

    The other names say how many `unit` each of `who` has.
    """

    who: str
    unit: str
    axis: str
    caption: str
    names: tuple[str, ...]
    validation: Integers
    test: Integers

    def phrase(self, code: int) -> str:
        return f"{self.who} with {self.names[code]} {self.unit}" if code else f"cold {self.who}"
