"""A file that is fixed but for one cell in each row."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import polars as pl

from features.folder.predictions import SWAPPED
from features.read.lines import quoted
from validation.formats.checks import (
    LINE_END,
    LINE_END_NAMES,
    FormatError,
    count_fault,
    read_bytes,
    require_shape,
)

_BOMS = ("\ufeff", "\xef\xbb\xbf")


class Cells(Protocol):
    """How predictions are written."""

    def spell(self, predictions: np.ndarray) -> pl.Series: ...

    def parse(self, cells: pl.Series) -> tuple[np.ndarray, pl.Series]:
        """The predictions, and whether each cell is right."""

    def fault(self, cell: str) -> str: ...


@dataclass(frozen=True, eq=False)
class Template:
    """For each line, the text `before` its cell and `after` it, up to the next line.

    `after` is null in a line without a cell, such as the header. `codec` gives the bytes.
    """

    before: pl.Series
    after: pl.Series
    codec: str
    cells: Cells

    def render(self, predictions: np.ndarray) -> bytes:
        require_shape(predictions, (self.after.count(), *predictions.shape[1:]))
        cells = self.after.clear(len(self.after))
        cells.scatter(self.after.is_not_null().arg_true(), self.cells.spell(predictions))
        lines = self.before + (cells + self.after).fill_null("")
        return str(lines.str.join().item()).encode(self.codec)

    def read(self, path: Path) -> np.ndarray:
        lines = split_lines(read_bytes(path).decode(self.codec, "replace"))
        shared = min(len(lines), len(self.before))
        found, before, after = (part.head(shared) for part in (lines, self.before, self.after))
        cells = found.str.strip_prefix(before).str.strip_suffix(after)
        predictions, is_right = self.cells.parse(cells)
        is_right &= before + cells + after == found
        is_right = is_right.zip_with(after.is_not_null(), before == found)
        if not is_right.all():
            line = (~is_right).arg_true()[0]
            raise FormatError.at(path, line + 1, self._fault(lines, line))
        if len(lines) != len(self.before):
            cause = self._count_fault(lines) if shared else "the file is empty"
            raise FormatError.at(path, shared + 1, cause)
        return predictions

    def _fault(self, lines: pl.Series, at: int) -> str:
        """Why a line is wrong, given that all above it are right."""
        line, before, after = lines[at], self.before[at], self.after[at]
        if line.startswith(_BOMS) != before.startswith(_BOMS):
            return f"{'has' if line.startswith(_BOMS) else 'lacks'} a byte order mark (BOM)"
        end, wanted_end = (_line_end(text) for text in (line, before if after is None else after))
        if end and wanted_end and end != wanted_end:
            return f"the line ends in {LINE_END_NAMES[end]}, not {LINE_END_NAMES[wanted_end]}"
        if end != wanted_end and len(lines) != len(self.before):
            return self._count_fault(lines)
        if end != wanted_end:
            return (
                f"the final newline {'must be left out, as in the sample' if end else 'is missing'}"
            )
        if after is None:
            what = "line" if self.after.head(at).count() else "header"
            return f"the {what} must be exactly {self._shown(before)!r}, and is {self._cut(line)}"
        if line == end:
            return "the line is blank"
        if line.startswith(before):
            if not line.endswith(after):
                return f"the row must end in {self._shown(after)!r}, as in the sample"
            return self.cells.fault(line.removeprefix(before).removesuffix(after))
        expected = f"expected {self._shown(before)!r}, found {self._cut(line)}"
        if _has_swapped_cells(line, before):
            return f"{SWAPPED}: {expected}"
        if len(lines) != len(self.before):
            return f"{self._count_fault(lines)}; {expected}"
        if lines.str.starts_with(before).any():
            return f"rows are out of order: {expected}"
        return f"the row starts wrongly: {expected}"

    def _count_fault(self, lines: pl.Series) -> str:
        return count_fault(max(len(lines) - self.after.null_count(), 0), self.after.count())

    def _shown(self, text: str) -> str:
        if self.codec == "latin-1":
            text = text.encode(self.codec).decode(errors="replace")
        return text.rstrip("\r\n").removeprefix(_BOMS[0])

    def _cut(self, line: str) -> str:
        return quoted(self._shown(line))


def _has_swapped_cells(line: str, before: str) -> bool:
    *wanted, _ = re.split(r"[,;\t]", before)
    found = re.split(r"[,;\t]", line)[: len(wanted)]
    return found != wanted and sorted(found) == sorted(wanted)


def split_lines(text: str) -> pl.Series:
    """Lines with their ends."""
    return pl.Series(re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text), dtype=pl.String)


def _line_end(text: str) -> str:
    return end[0] if (end := LINE_END.search(text)) else ""
