"""Files as text, whole or in blocks of numbered lines."""

import codecs
import json
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import Any, NamedTuple

from features.errors import InputError
from features.read.files import head, open_bytes, require_size

BLOCK_CHARACTERS = 8 << 20
MAX_LINE_CHARACTERS = 32 << 20


class Block(NamedTuple):
    """Whole lines in UTF-8, each ended by LF, and their numbers as an editor counts them."""

    data: bytes
    lines: range

    def cut(self, line: int) -> tuple["Block", "Block"]:
        """The lines above this one, and the rest."""
        above = line - self.lines.start
        rest = self.data.split(b"\n", above)[-1]
        top = self.data[: len(self.data) - len(rest)]
        return Block(top, self.lines[:above]), Block(rest, self.lines[above:])


def encoding_of(path: Path) -> str:
    """UTF-8, UTF-16 or UTF-32, as the first bytes show."""
    return json.detect_encoding(head(path, 4))


def first_text(path: Path) -> str:
    with _open_text(path, None, newline=None) as stream:
        return stream.read(1024)


def read_text(path: Path) -> str:
    """A small file's text, with its line ends as they are."""
    require_size(path)
    with _open_text(path, None, newline="") as stream:
        return stream.read().encode().decode()  # Encoding refuses the undecodable bytes.


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError.at(path, None, f"is not valid TOML: {error}") from error


def text_blocks(path: Path, encoding: str | None = None, size: int = 0) -> Iterator[Block]:
    """A file of any size, a few megabytes or `size` characters at a time."""
    line, size = 1, size or BLOCK_CHARACTERS
    with _open_text(path, encoding, newline=None) as stream:
        while text := stream.read(size) + stream.readline(MAX_LINE_CHARACTERS):
            if len(text) == size + MAX_LINE_CHARACTERS:
                cause = "is too long to be one row; each row needs a line of its own"
                raise InputError.at(path, line + text.count("\n", 0, -1), cause)
            try:
                data = (text if text.endswith("\n") else text + "\n").encode()
            except UnicodeEncodeError as error:  # Undecodable bytes arrive as lone surrogates.
                line += text.count("\n", 0, error.start)
                cause = f"is not {stream.encoding} text; save the file as UTF-8"
                raise InputError.at(path, line, cause) from error
            data = data.removeprefix(codecs.BOM_UTF8)  # A stated encoding leaves it in.
            block = Block(data, range(line, line + data.count(b"\n")))
            yield block
            line = block.lines.stop


@contextmanager
def _open_text(path: Path, encoding: str | None, newline: str | None) -> Iterator[TextIOWrapper]:
    start = head(path, 262)
    if start.startswith(b"ustar", 257):
        raise InputError.at(path, None, "is still a tar archive; unpack it (tar -xf)")
    if start.startswith(b"PK\x03\x04"):
        raise InputError.at(path, None, "is a zip archive or a workbook; unpack it or save as CSV")
    if start.startswith(b"version ") and b"git-lfs" in start:
        raise InputError.at(path, None, "is a Git LFS pointer, not the file; run git lfs pull")
    errors = "surrogateescape" if encoding else "windows-1252"
    with open_bytes(path) as stream:
        yield TextIOWrapper(stream, encoding or encoding_of(path), errors, newline)


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Only the bytes that are not UTF-8. A verdict on the whole file would let one garble it."""
    assert isinstance(error, UnicodeDecodeError)
    stray = error.object[error.start : error.end]
    return stray.decode("cp1252", "surrogateescape"), error.end


codecs.register_error("windows-1252", _as_windows_1252)
