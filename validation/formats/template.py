"""A file that is fixed but for one number in each row."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from features.folder.values import Bounds
from features.read.lines import quoted
from validation.formats.checks import (
    LINE_END,
    LINE_END_NAMES,
    PLAIN_DECIMAL,
    FormatError,
    count_fault,
    prediction_fault,
    read_bytes,
    require_shape,
)

SIGNIFICANT_DIGITS = 7

_BOMS = ("\ufeff", "\xef\xbb\xbf")


@dataclass(frozen=True, eq=False)
class Template:
    """For each line, the text `before` its number and `after` it, up to the next line.

    `after` is null in a line without a number, such as the header. `codec` gives the bytes.
    """

    before: pl.Series
    after: pl.Series
    codec: str
    bounds: Bounds = None

    def render(self, predictions: np.ndarray) -> bytes:
        """The file for one float a row."""
        require_shape(predictions, (self.after.count(),))
        numbers = self.after.clear(len(self.after))
        numbers.scatter(self.after.is_not_null().arg_true(), _decimals(predictions))
        lines = self.before + (numbers + self.after).fill_null("")
        return str(lines.str.join().item()).encode(self.codec)

    def read(self, path: Path) -> np.ndarray:
        """One float a row, or a FormatError that names the file's fault."""
        lines = split_lines(read_bytes(path).decode(self.codec, "replace"))
        shared = min(len(lines), len(self.before))
        found, before, after = (part.head(shared) for part in (lines, self.before, self.after))
        numbers = found.str.strip_prefix(before).str.strip_suffix(after)
        values = numbers.cast(pl.Float64, strict=False)
        is_right = (
            (before + numbers + after == found)
            & numbers.str.contains(PLAIN_DECIMAL)
            & values.is_finite()
            & values.is_between(*self.bounds or (-np.inf, np.inf))
        ).zip_with(after.is_not_null(), before == found)
        if not is_right.all():
            line = (~is_right).arg_true()[0]
            raise FormatError.at(path, line + 1, self._fault(lines, line))
        if len(lines) != len(self.before):
            cause = self._count_fault(lines) if shared else "the file is empty"
            raise FormatError.at(path, shared + 1, cause)
        return values.drop_nulls().to_numpy()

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
            return prediction_fault(line.removeprefix(before).removesuffix(after), self.bounds)
        expected = f"expected {self._shown(before)!r}, found {self._cut(line)}"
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


def split_lines(text: str) -> pl.Series:
    """Lines with their ends."""
    return pl.Series(re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text), dtype=pl.String)


def _line_end(text: str) -> str:
    return end[0] if (end := LINE_END.search(text)) else ""


def _decimals(predictions: np.ndarray) -> pl.Series:
    """Plain decimals, rounded to suit the scale, and never past the least or the greatest."""
    values = predictions.astype(float)
    if not np.isfinite(values).all():
        raise ValueError("predictions must be finite")
    if len(values):
        low, high = values.min(), values.max()
        size = min(max(-low, high), high - low or np.inf) or 1
        places = max(SIGNIFICANT_DIGITS - 1 - int(np.floor(np.log10(size))), 6)
        values = values.round(min(places, 15)).clip(low, high) + 0.0  # The sum turns -0 into 0.
    text = pl.DataFrame({"value": values}).write_csv(include_header=False, float_scientific=False)
    return pl.Series(text.split(), dtype=pl.String)
