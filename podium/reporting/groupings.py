"""Rows by their user's activity or their item's popularity, with cold ones apart."""

from collections.abc import Callable
from dataclasses import dataclass

from features.arrays import Integers
from features.dataset import Data
from podium.competitions.competition import Split
from validation.segments import ACTIVITY_NAMES, by_activity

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


def by_history(
    split: Split, count: Callable[[Data, Integers], Integers], unit: str, axis: str, caption: str
) -> Grouping:
    """Where a row is a user, and `count` gives the lengths of some unlabelled rows' histories."""
    lengths = count(split.train, split.validation.rows), count(split.final, split.test.rows)
    codes = ((by_activity(each) + 1) * (each > 0) for each in lengths)
    return Grouping("users", unit, axis, caption, (COLD, *ACTIVITY_NAMES), *codes)
