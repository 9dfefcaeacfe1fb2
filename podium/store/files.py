"""Writing so that a kill, a full disk or a second run never leaves half a file."""

import hashlib
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from features.errors import InputError, reading


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A scratch name beside `path`. Whatever is left under it is removed."""
    draft = path.with_name(f".{secrets.token_hex(8)}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError.at(path, None, f"cannot be written: {error.strerror or error}") from error


def write_whole(path: Path, content: bytes) -> None:
    """Replace the file in one step, or leave it as it was."""
    path = path.resolve()
    with drafting(path) as draft:
        with draft.open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)


def require_writable(path: Path, inputs: Sequence[Path] = ()) -> None:
    """Fail now, not after the fitting."""
    with drafting(path.resolve()) as draft:
        if path.exists():
            if any(path.samefile(source) for source in inputs):
                raise InputError.at(path, None, "is one of the inputs, and will not be overwritten")
            if not path.is_file() or not os.access(path, os.W_OK):
                raise InputError.at(path, None, "cannot be written: it is not a writable file")
        draft.write_bytes(b"\n")


def file_digest(path: Path) -> str:
    with reading(path), path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
