"""What `recommend` and `similar` share: their source, and the entries of a list."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from features.arrays import Integers
from features.catalogue import Catalogue
from features.errors import InputError
from features.sides import Nouns
from podium.competitions import COMPETITIONS, detect
from podium.competitions.competition import Competition
from podium.display.results import Table
from podium.options import Options
from solution.lists.methods import Scored

if TYPE_CHECKING:
    from podium.model.model import Model


@dataclass(frozen=True)
class Source:
    """A competition's folder, or the file of a saved model."""

    path: Path
    options: Options

    @cached_property
    def model(self) -> "Model | None":
        if not self.path.is_file():
            return None
        from podium.model.model import Model

        return Model.load(self.path, self.options.plugins)

    @cached_property
    def competition(self) -> Competition:
        return COMPETITIONS[self.model.task] if self.model else detect(self.path, self.options)

    @cached_property
    def catalogue(self) -> Catalogue:
        if self.model:
            return Catalogue.of(self.model.fitted.data)
        return self.competition.catalogue(self.path, self.options)


@dataclass(frozen=True)
class ItemSuggestion:
    item: int | str
    name: str
    score: float
    reason: str


@dataclass(frozen=True)
class BusinessSuggestion:
    """In a Yelp folder. `business` is an id, or a column of the matrix, counted from one."""

    business: int | str
    name: str
    score: float
    reason: str


Suggestion = ItemSuggestion | BusinessSuggestion


def suggestions(catalogue: Catalogue, scored: Scored, picks: Integers) -> list[Suggestion]:
    entry = ItemSuggestion if catalogue.nouns == Nouns() else BusinessSuggestion
    return [
        entry(catalogue.id_of(pick), catalogue.name_of(pick), score, scored.reason(pick))
        for pick, score in zip(picks.tolist(), scored.scores[picks].tolist(), strict=True)
    ]


def as_table(entries: Sequence[Suggestion]) -> Table:
    rows = [(*vars(entry).values(),) for entry in entries]
    headings = [name.capitalize() for name in vars(entries[0])] if entries else []
    return Table(headings, [(key, name, f"{score:.6f}", why) for key, name, score, why in rows])


def require_top(top: int) -> None:
    if top < 1:
        raise InputError(f"--top must be at least 1, and is {top}")
