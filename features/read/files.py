"""Files as bytes, compressed or not."""

import bz2
import lzma
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import Any, BinaryIO

from xopen import xopen

from features.errors import InputError, reading
from features.read.streams import Streams

MAX_WHOLE_MEGABYTES = 256  # of a file that is read at once, when expanded

_DECOMPRESSORS: dict[type, Any] = {
    bz2.BZ2File: bz2.BZ2Decompressor,
    lzma.LZMAFile: lzma.LZMADecompressor,
}


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """Compressed or not."""
    with reading(path), xopen(path, "rb", threads=0) as stream:
        if not (decompressor := _DECOMPRESSORS.get(type(stream))):
            yield stream
            return
        with path.open("rb") as file:
            yield BufferedReader(Streams(file, decompressor))


def head(path: Path, size: int) -> bytes:
    with open_bytes(path) as stream:
        return stream.read(size)


def require_size(path: Path, megabytes: int = MAX_WHOLE_MEGABYTES) -> None:
    with open_bytes(path) as stream:
        for _ in range(megabytes + 1):
            if not stream.read(1 << 20):
                return
    raise InputError.at(
        path, None, f"holds over {megabytes:,} MB, the limit for a file of its kind"
    )
