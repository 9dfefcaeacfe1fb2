"""The one error that a user can mend."""

from pathlib import Path
from typing import Self


class InputError(Exception):
    """Bad input or usage. The message is complete, so it is shown without a traceback."""

    @classmethod
    def at(cls, path: Path, line: int | None, cause: str) -> Self:
        """Blame a file, and a line of it as an editor counts them."""
        return cls(f"{path}: {cause}" if line is None else f"{path}, line {line}: {cause}")
