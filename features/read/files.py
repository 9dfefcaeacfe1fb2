"""Find a competition's files and open them. Nothing heavy is imported here."""

import bz2
import codecs
import json
import lzma
import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader, TextIOWrapper
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from xopen import xopen

from features.errors import InputError
from features.read.streams import Streams

BLOCK_CHARACTERS = 8 << 20
MAX_LINE_CHARACTERS = 32 << 20
MAX_WHOLE_MEGABYTES = 256  # of a file that is read at once, when expanded
PARTS = "part[-_.]*"

_PREFIX = "(yelp_(academic_dataset_|training_set_)?)?"
_READABLE = r"\.(csv|tsv|txt|json|jsonl|ndjson|parquet)(\.(gz|bz2|xz|zst))?"
# These are found only to be refused: passing over a packed user.json would cost score in silence.
_PACKED = r"(\.\w+)?\.(zip|tar|tar\.gz|tgz|xlsx)"
_DECOMPRESSORS: dict[type, Any] = {
    bz2.BZ2File: bz2.BZ2Decompressor,
    lzma.LZMAFile: lzma.LZMADecompressor,
}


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


def find(folder: Path, *names: str) -> Path | None:
    """The file of the first of these tables that the folder holds, under any usual spelling."""
    with _blaming(folder):
        files = sorted(path for path in folder.iterdir() if parts_of(path))
    for name in names:
        for extension in (_READABLE, _PACKED):
            pattern = re.compile(f"{_PREFIX}{re.escape(name)}(e?s)?{extension}", re.IGNORECASE)
            found = [path for path in files if pattern.fullmatch(table_name(path))]
            if len(found) > 1:
                both = " and ".join(path.name for path in found)
                raise InputError.at(folder, None, f"{both} could each be the {name} file; keep one")
            if found:
                return found[0]
    return None


def parts_of(path: Path) -> list[Path]:
    """A file itself, or the part files in a folder, as Spark and Dask save a table."""
    if not path.is_dir():
        return [path]
    return sorted(part for part in path.glob(PARTS) if part.is_file() and part.stat().st_size)


def table_name(path: Path) -> str:
    """A folder of parts need not have an extension."""
    return f"{path.name}.csv" if path.is_dir() and not path.suffix else path.name


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """Open a file, compressed or not. A failure to read it becomes an InputError."""
    with _blaming(path), xopen(path, "rb", threads=0) as stream:
        if not (decompressor := _DECOMPRESSORS.get(type(stream))):
            yield stream
            return
        with path.open("rb") as file:
            yield BufferedReader(Streams(file, decompressor))


def head(path: Path, size: int) -> bytes:
    with open_bytes(path) as stream:
        return stream.read(size)


def encoding_of(path: Path) -> str:
    """UTF-8, UTF-16 or UTF-32, as the first bytes show."""
    return json.detect_encoding(head(path, 4))


def first_text(path: Path) -> str:
    with _open_text(path, None, newline=None) as stream:
        return stream.read(1024)


def require_size(path: Path, megabytes: int = MAX_WHOLE_MEGABYTES) -> None:
    with open_bytes(path) as stream:
        for _ in range(megabytes + 1):
            if not stream.read(1 << 20):
                return
    raise InputError.at(
        path, None, f"holds over {megabytes:,} MB, the limit for a file of its kind"
    )


def read_text(path: Path) -> str:
    """A small file's text, with its line ends as they are."""
    require_size(path)
    with _open_text(path, None, newline="") as stream:
        return stream.read().encode().decode()  # Encoding refuses the undecodable bytes.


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


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # Each decompressor has error classes of its own.
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise InputError.at(path, None, f"cannot be read: {cause}") from error
