"""The files to hand in: how they are written, and the strict check that reads them back."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Protocol, Self

import numpy as np
import polars as pl

from features.columns import ID_PAIR, PREDICTION
from features.errors import InputError
from features.read.files import read_text
from features.read.lines import is_parquet, quoted
from features.read.matrix import read_matrix

# The course's header has spaces, although its rows have none.
RATINGS_HEADER: Final = "user_id, business_id, prediction"

_BOM: Final = "\ufeff"
_UNDECODABLE: Final = "\N{REPLACEMENT CHARACTER}"
_PLAIN_DECIMAL: Final = r"^[0-9](?:\.[0-9]+)?$"
_LINE_END: Final = re.compile(r"\r\n?|\n")
_LINE_END_NAMES: Final = {"\n": "LF", "\r\n": "CRLF", "\r": "CR"}


class FormatError(InputError):
    """A submission is not in the exact format."""


class Format(Protocol):
    """The one way to spell a task's predictions as a file."""

    def render(self, predictions: np.ndarray) -> bytes:
        """The file that holds these predictions."""

    def read(self, path: Path) -> np.ndarray:
        """The predictions in a file, or a FormatError that names its fault."""


@dataclass(frozen=True, eq=False)
class RatingsFormat:
    """A header, then a row for each of `pairs` in order, with a plain decimal within 1..5."""

    pairs: pl.DataFrame

    def render(self, predictions: np.ndarray) -> bytes:
        """The file for one float a pair, written to six places."""
        _require_shape(predictions, (len(self.pairs),))
        rows = self.pairs.select(*ID_PAIR, pl.Series(PREDICTION, predictions, pl.Float64))
        body = rows.write_csv(include_header=False, float_precision=6, float_scientific=False)
        return f"{RATINGS_HEADER}\n{body}".encode()

    def read(self, path: Path) -> np.ndarray:
        """One float a pair, or a FormatError that names the file's fault."""
        header, *rows = _read_lines(path) or [""]
        if header != RATINGS_HEADER:
            cause = f"the header must be exactly {RATINGS_HEADER!r}, and is {quoted(header)}"
            raise FormatError.at(path, 1, cause)

        wanted = self.pairs.select(ID_PAIR).write_csv(include_header=False).split("\n")[:-1]
        shared = min(len(rows), len(wanted))
        found = pl.Series(rows[:shared], dtype=pl.String)
        prefixes = pl.Series(wanted[:shared], dtype=pl.String) + ","
        numbers = found.str.strip_prefix(prefixes)
        predictions = numbers.cast(pl.Float64, strict=False)
        is_right = (
            (prefixes + numbers == found)
            & numbers.str.contains(_PLAIN_DECIMAL)
            & predictions.is_between(1, 5)
        )
        if not is_right.all():
            row = (~is_right).arg_true()[0]
            raise FormatError.at(path, row + 2, _rating_fault(rows, wanted, row))
        if len(rows) != len(wanted):
            raise FormatError.at(path, shared + 2, _count_fault(len(rows), len(wanted)))
        return predictions.to_numpy()


@dataclass(frozen=True)
class VisitsFormat:
    """No header, and a line of comma-separated 0s and 1s for each user."""

    users: int
    columns: int = 100
    line_end: str = "\n"
    final_newline: bool = True

    @classmethod
    def like(cls, sample: Path) -> Self:
        """The shape, line ends and final newline of a sample submission."""
        users, columns = read_matrix(sample).shape
        if not users:
            raise InputError.at(sample, None, "the sample submission is empty")
        if is_parquet(sample):
            return cls(users, columns)
        text = read_text(sample)
        first_end = _LINE_END.search(text)
        line_end = first_end[0] if first_end else "\n"
        return cls(users, columns, line_end, final_newline=text.endswith(("\n", "\r")))

    def render(self, predictions: np.ndarray) -> bytes:
        """The file for a boolean matrix of users by columns."""
        _require_shape(predictions, (self.users, self.columns))
        rows = np.where(predictions, "1", "0").tolist()
        text = "".join(",".join(cells) + self.line_end for cells in rows)
        return (text if self.final_newline else text.removesuffix(self.line_end)).encode()

    def read(self, path: Path) -> np.ndarray:
        """A boolean matrix of users by columns, or a FormatError that names the file's fault."""
        lines = _read_lines(path, self.line_end, self.final_newline)
        rows = [line.split(",") for line in lines]
        for number, cells in enumerate(rows, start=1):
            if cause := _visits_fault(cells, self.columns):
                raise FormatError.at(path, number, cause)
        if len(rows) != self.users:
            number = min(len(rows), self.users) + 1
            raise FormatError.at(path, number, _count_fault(len(rows), self.users))
        return np.isin(np.array(rows, dtype=str), "1").reshape(self.users, self.columns)


def _require_shape(predictions: np.ndarray, shape: tuple[int, ...]) -> None:
    if predictions.shape != shape:
        raise ValueError(f"predictions have shape {predictions.shape}, not {shape}")


def _read_lines(path: Path, line_end: str = "\n", final_newline: bool = True) -> list[str]:
    """A submission's lines, once the faults that an editor hides are ruled out."""
    try:
        # The bytes as a grader sees them: the readers of input would forgive too much.
        text = path.read_bytes().decode(errors="replace")
    except OSError as error:
        raise InputError.at(path, None, f"cannot be read: {error.strerror}") from error
    if not text:
        return []
    if text.startswith(_BOM):
        raise FormatError.at(path, 1, "starts with a byte order mark (BOM)")
    if _UNDECODABLE in text:
        number = text.count("\n", 0, text.index(_UNDECODABLE)) + 1
        raise FormatError.at(path, number, "is not UTF-8 text")
    for number, end in enumerate(_LINE_END.findall(text), start=1):
        if end != line_end:
            cause = f"the line ends in {_LINE_END_NAMES[end]}, not {_LINE_END_NAMES[line_end]}"
            raise FormatError.at(path, number, cause)
    lines = text.removesuffix(line_end).split(line_end)
    if text.endswith(line_end) != final_newline:
        cause = "is missing" if final_newline else "must be left out, as in the sample"
        raise FormatError.at(path, len(lines), f"the final newline {cause}")
    if "" in lines:
        raise FormatError.at(path, lines.index("") + 1, "the line is blank")
    return lines


def _rating_fault(rows: list[str], wanted: list[str], row: int) -> str:
    """Why a row is wrong, given that all before it are right."""
    pair, _, number = rows[row].rpartition(",")
    if pair == wanted[row]:
        return _prediction_fault(number)
    if re.search(r"^\s|\s,|,\s", rows[row]):
        return "rows must have no spaces"
    if (fields := rows[row].count(",") + 1) != 3:
        return f"expected 3 comma-separated fields, found {fields}"
    if pair not in wanted:
        return f"{pair!r} is not a test pair: expected {wanted[row]!r}"
    if len(rows) != len(wanted):
        return f"{_count_fault(len(rows), len(wanted))}; {wanted[row]!r} belongs here"
    return f"rows are out of order: expected {wanted[row]!r}, found {pair!r}"


def _prediction_fault(number: str) -> str:
    if not number:
        return "the prediction is empty"
    if number != number.strip():
        return "rows must have no spaces"
    if re.fullmatch(r"[-+]?[0-9.]+[eE][-+]?[0-9]+", number):
        return f"the prediction {quoted(number)} has an exponent; write a plain decimal"
    if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", number) and not 1 <= float(number) <= 5:
        return f"the prediction {quoted(number)} is outside 1..5"
    return f"the prediction {quoted(number)} is not a plain decimal number, such as 3.5"


def _visits_fault(cells: list[str], columns: int) -> str | None:
    if not {"0", "1"}.issuperset(cells):
        column, cell = next((n, cell) for n, cell in enumerate(cells, 1) if cell not in ("0", "1"))
        if " " in cell:
            return "cells must be separated by commas, with no spaces"
        return f"column {column} is {quoted(cell)}, not 0 or 1"
    if len(cells) != columns:
        return f"expected {columns} columns, found {len(cells)}"
    return None


def _count_fault(found: int, wanted: int) -> str:
    return f"{'missing' if found < wanted else 'extra'} rows: expected {wanted:,}, found {found:,}"
