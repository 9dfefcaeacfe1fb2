"""bzip2 and xz files of several streams, such as parallel compressors write.

Python's own readers take a later stream with a damaged header for trailing rubbish, and stop there
without a word.
"""

import io
from collections.abc import Callable
from typing import Any, BinaryIO

CHUNK_BYTES = 1 << 16


class Streams(io.RawIOBase):
    def __init__(self, file: BinaryIO, decompressor: Callable[[], Any]) -> None:
        self.file, self.fresh, self.current = file, decompressor, decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            data = b""
            if self.current.eof:
                data = self.current.unused_data.lstrip(b"\0")  # xz allows padding.
                while not data and (more := self.file.read(CHUNK_BYTES)):
                    data = more.lstrip(b"\0")
                if not data:
                    return 0
                self.current = self.fresh()
            elif self.current.needs_input and not (data := self.file.read(CHUNK_BYTES)):
                raise EOFError("it is cut off")
            if expanded := self.current.decompress(data, len(buffer)):
                buffer[: len(expanded)] = expanded
                return len(expanded)
