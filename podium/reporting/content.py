"""What a report says, as plain data. All of its strings are text, never markup."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from features.arrays import Floats


@dataclass(frozen=True)
class Headline:
    label: str
    value: str
    detail: str


@dataclass(frozen=True)
class Note:
    """A finding that needs no figure, with any `points` listed below it."""

    subject: str
    text: str
    points: Sequence[str] = ()


@dataclass(frozen=True)
class Omitted:
    """Stands in for a part that has no data."""

    subject: str
    reason: str


@dataclass(frozen=True)
class Table:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""


@dataclass(frozen=True, kw_only=True)
class Chart:
    """`title` states the finding, and `caption` how it was found."""

    title: str
    x_label: str
    y_label: str
    caption: str = ""


@dataclass(frozen=True, kw_only=True)
class Bars(Chart):
    """For each label, a bar from each series. `style` is the format of the values."""

    labels: Sequence[str]
    series: Mapping[str, Sequence[float]]
    style: str = ".0%"


@dataclass(frozen=True, kw_only=True)
class Dots(Chart):
    """A value for each label, on an axis that need not start at zero. `mark` is a guide line."""

    labels: Sequence[str]
    values: Sequence[float]
    intervals: Sequence[tuple[float, float]] = ()
    mark: float | None = None
    style: str = ".2f"


@dataclass(frozen=True, kw_only=True)
class Lines(Chart):
    """Each series is its x and its y values. `guides` are drawn faintly, to compare with."""

    series: Mapping[str, tuple[Floats, Floats]]
    guides: Mapping[str, tuple[Sequence[float], Sequence[float]]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Grid(Chart):
    rows: Sequence[str]
    columns: Sequence[str]
    shares: Floats


Block: TypeAlias = Headline | Note | Omitted | Table | Chart


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
