"""What `recommend` and `similar` share: their source, and the entries of a list."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from features.arrays import Integers
from features.catalogue import Catalogue
from features.errors import InputError
from features.sides import Nouns
from podium.competitions import detect, named
from podium.competitions.competition import Competition
from podium.display.results import Table
from podium.execution.plugins import Plugin, load_plugins
from podium.options import Options
from solution.lists.query import Scored

if TYPE_CHECKING:
    from podium.model.model import Model


@dataclass(frozen=True)
class Source:
    """A competition's folder, or the file of a saved model."""

    path: Path
    options: Options

    def __post_init__(self) -> None:
        if not self.path.exists():
            raise InputError.at(self.path, None, "no such folder, and no such saved model")
        if self.path.is_file() and (self.options.task or self.options.test):
            raise InputError.at(self.path, None, "is a file; --task and --test are for a folder")

    @cached_property
    def plugins(self) -> list[Plugin]:
        """A saved model has its own."""
        return [] if self.model else load_plugins(self.options)

    @property
    def own_predictors(self) -> list[str]:
        return [name for plugin in self.plugins for name in plugin.predictors]

    @cached_property
    def model(self) -> "Model | None":
        if not self.path.is_file():
            return None
        from podium.model.model import Model

        return Model.load(self.path, self.options)

    @cached_property
    def competition(self) -> Competition:
        return (
            named(self.model.task, self.model.metric)
            if self.model
            else detect(self.path, self.options)
        )

    @cached_property
    def catalogue(self) -> Catalogue:
        if self.model:
            return Catalogue.of(self.model.fitted.log)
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


def is_yelp(catalogue: Catalogue) -> bool:
    return catalogue.nouns != Nouns()


def suggestions(catalogue: Catalogue, scored: Scored, picks: Integers) -> list[Suggestion]:
    entry = BusinessSuggestion if is_yelp(catalogue) else ItemSuggestion
    rows = zip(picks.tolist(), scored.scores[picks].tolist(), scored.reasons(picks), strict=True)
    return [entry(catalogue.id_of(i), catalogue.name_of(i), score, why) for i, score, why in rows]


def as_table(entries: Sequence[Suggestion]) -> Table:
    rows = [tuple(vars(entry).values()) for entry in entries]
    headings = [field.name.capitalize() for field in fields(entries[0])] if entries else []
    cells = [[key, name, f"{score:.6f}", reason] for key, name, score, reason in rows]
    if headings[:1] == ["Item"] and all(key == name for key, name, *_ in rows):
        for row in (headings, *cells):  # Items without names go by their ids.
            del row[1]
    return Table(headings, cells)


def require_top(top: int) -> None:
    if top < 1:
        raise InputError(f"--top must be at least 1, and is {top}")
