"""The one error that a user can mend."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Self, TypeVar

Value = TypeVar("Value")


class InputError(Exception):
    """Bad input or usage. The message is complete, so it is shown without a traceback."""

    @classmethod
    def at(cls, path: Path, line: int | None, cause: str) -> Self:
        """Blame a file, and a line of it as an editor counts them."""
        return cls(f"{path}: {cause}" if line is None else f"{path}, line {line}: {cause}")


def choose(options: Mapping[str, Value], name: str, kind: str) -> Value:
    """Look up a name that the user typed."""
    if name not in options:
        known = ", ".join(options) or "none"
        raise InputError(f"there is no {kind} {name!r} here; choose from: {known}")
    return options[name]


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """A failure to read becomes an InputError."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each decompressor has error classes of its own.
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise InputError.at(path, None, f"cannot be read: {cause}") from error
