"""competition.toml: what a folder's files do not say for themselves."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar, Final, Literal, TypeAlias

import polars as pl

from features.errors import InputError, reading
from features.read.text import read_toml

TOML: Final = "competition.toml"
METRICS: Final = ("rmse", "mae")
RANKING_METRICS: Final = ("map", "ndcg", "recall")
MOST_LISTED = 1000

Holdout: TypeAlias = Literal["latest", "random"]


@dataclass(frozen=True)
class Section:
    """One table. None leaves a key to be inferred; `file = []` and `time = ""` mean none."""

    __pydantic_config__: ClassVar = {"extra": "forbid"}

    file: str | list[str] | None = None
    separator: str | None = None
    encoding: str | None = None
    header: list[str] | None = None
    user: str | None = None
    item: str | None = None
    rating: str | None = None
    time: str | None = None

    @property
    def stated(self) -> dict[str, str]:
        """The column that is named for each role."""
        roles = {"user": self.user, "item": self.item, "rating": self.rating, "time": self.time}
        return {role: name for role, name in roles.items() if name is not None}


@dataclass(frozen=True)
class Settings:
    __pydantic_config__: ClassVar = {"extra": "forbid", "allow_inf_nan": False}

    metric: str | None = None
    scale: tuple[float, float] | None = None
    holdout: Holdout | None = None
    repeats: bool | None = None
    split: dict[str, str] = field(default_factory=dict)
    train: Section = Section()
    valid: Section = Section()
    test: Section = Section()
    sample: Section = Section()
    users: Section = Section()
    items: Section = Section()

    @property
    def sections(self) -> dict[str, Section]:
        return {name: value for name, value in vars(self).items() if isinstance(value, Section)}


def cutoff_of(metric: str | None) -> int | None:
    """The K of a metric such as ndcg@K, and None for any other."""
    found = re.fullmatch(rf"(?:{'|'.join(RANKING_METRICS)})@([1-9][0-9]{{0,3}})", metric or "")
    return int(found[1]) if found and int(found[1]) <= MOST_LISTED else None


def settings_file(folder: Path) -> Path:
    """It need not exist. Windows takes any capitals for the same name, and Notepad adds `.txt`."""
    with reading(folder):
        found = sorted(p for p in folder.iterdir() if p.name.lower() in (TOML, f"{TOML}.txt"))
    if len(found) > 1:
        raise InputError.at(folder, None, f"has both {found[0].name} and {found[1].name}; keep one")
    return found[0] if found else folder / TOML


def read_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    from pydantic import TypeAdapter, ValidationError  # Slow to import, and most folders need none.

    try:
        settings = TypeAdapter(Settings).validate_python(read_toml(path))
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"][:2]))
        is_unknown = first["type"] == "unexpected_keyword_argument"
        cause = f"has an unknown key, {key}" if is_unknown else f"{key}: {first['msg'].lower()}"
        raise InputError.at(path, None, cause) from error
    settings = replace(settings, metric=settings.metric and settings.metric.lower())
    if fault := _fault(settings):
        raise InputError.at(path, None, fault)
    return settings


def _fault(settings: Settings) -> str | None:
    if settings.metric not in (None, *METRICS) and not cutoff_of(settings.metric):
        known = ", ".join([*METRICS, *(f"{name}@K" for name in RANKING_METRICS)])
        return f"metric is {settings.metric!r}; choose from: {known}, for K up to {MOST_LISTED}"
    if settings.scale and settings.scale[0] >= settings.scale[1]:
        return "scale must be the lowest rating and then the highest"
    for column, pattern in settings.split.items():
        try:
            groups = pl.Series([""]).str.extract_groups(pattern).struct.fields
        except pl.exceptions.PolarsError:
            groups = []
        if not {"user", "item"} <= set(groups):
            return f"split.{column} must be a regular expression with (?P<user>) and (?P<item>)"
    for name, section in settings.sections.items():
        if section.separator == "" or set(section.separator or "") & set('"\r\n'):
            return f"{name}.separator may not be empty, or hold a quote or a line break"
        try:
            "a".encode(section.encoding or "utf-8")
        except LookupError:
            return f"{name}.encoding is {section.encoding!r}, which is no known encoding"
    return None
