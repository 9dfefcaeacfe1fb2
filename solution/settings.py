"""Settings are dataclass fields. An annotation gives a field's allowed values and search space."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, TypeAlias, TypeVar, get_type_hints

from features.errors import InputError

Value: TypeAlias = bool | int | float | str
Model = TypeVar("Model", bound=Any)


@dataclass(frozen=True)
class Range:
    """Numbers from `low` to `high`: whole ones if both ends are whole.

    A setting that only trades time for score is not `searched`: the preset decides it. If it is
    the `effort` of a fit, such as its epochs, a search first tries less of it. A `log` range from
    zero is searched from one.
    """

    low: float
    high: float
    log: bool = False
    searched: bool = True
    effort: bool = False

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    def __contains__(self, value: Any) -> bool:
        from pydantic import Field, TypeAdapter, ValidationError

        number: Any = Annotated[int if self.whole else float, Field(ge=self.low, le=self.high)]
        try:
            TypeAdapter(number).validate_python(value, strict=True)
        except ValidationError:
            return False
        return True

    def __str__(self) -> str:
        return f"a {'whole ' if self.whole else ''}number from {self.low} to {self.high}"


class Choice(tuple[Value, ...]):
    """One of a few values."""

    searched = True

    def __str__(self) -> str:
        return "one of " + ", ".join(map(repr, self))


class Variant(Choice):
    """One of a few methods, between which a search does not choose."""

    searched = False


def allowed_values(model: object) -> dict[str, Range | Choice]:
    hints = get_type_hints(type(model), include_extras=True)
    return {
        name: note
        for name, hint in hints.items()
        for note in getattr(hint, "__metadata__", ())
        if isinstance(note, Range | Choice)
    }


def search_space(model: object) -> dict[str, Range | Choice]:
    allowed = allowed_values(model).items()
    return {name: values for name, values in allowed if values.searched}


def briefly(model: Model) -> Model:
    """With a third of the effort, for a glimpse of its score."""
    less = {
        name: max(getattr(model, name) // 3, values.low)
        for name, values in allowed_values(model).items()
        if isinstance(values, Range) and values.effort
    }
    return configure(model, less)


def settings_of(model: object) -> dict[str, Value]:
    return {name: getattr(model, name) for name in allowed_values(model)}


def configure(model: Model, values: Mapping[str, Value]) -> Model:
    """A copy of `model` with other settings, each checked against its allowed values."""
    space = allowed_values(model)
    for name, value in values.items():
        if name not in space:
            raise InputError(f"there is no setting {name!r}; there are: {', '.join(space)}")
        if value not in space[name]:
            raise InputError(f"{name} is {value!r}, and must be {space[name]}")
    return replace(model, **values) if values else model
