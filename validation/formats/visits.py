"""The Cornell course's file: a matrix of 0s and 1s."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from features.errors import InputError
from features.read.files import require_size
from features.read.lines import is_parquet, quoted
from features.read.matrix import read_matrix
from features.read.text import read_text
from validation.formats.checks import LINE_END, FormatError, count_fault, read_lines, require_shape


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
        require_size(sample)
        users, columns = read_matrix(sample).shape
        if not users:
            raise InputError.at(sample, None, "the sample submission is empty")
        if is_parquet(sample):
            return cls(users, columns)
        text = read_text(sample)
        first_end = LINE_END.search(text)
        line_end = first_end[0] if first_end else "\n"
        return cls(users, columns, line_end, final_newline=text.endswith(("\n", "\r")))

    def render(self, predictions: np.ndarray) -> bytes:
        """The file for a boolean matrix of users by columns."""
        require_shape(predictions, (self.users, self.columns))
        rows = np.where(predictions, "1", "0").tolist()
        text = "".join(",".join(cells) + self.line_end for cells in rows)
        return (text if self.final_newline else text.removesuffix(self.line_end)).encode()

    def read(self, path: Path) -> np.ndarray:
        """A boolean matrix of users by columns, or a FormatError that names the file's fault."""
        lines = read_lines(path, self.line_end, self.final_newline)
        rows = [line.split(",") for line in lines]
        for number, cells in enumerate(rows, start=1):
            if cause := _visits_fault(cells, self.columns):
                raise FormatError.at(path, number, cause)
        if len(rows) != self.users:
            number = min(len(rows), self.users) + 1
            raise FormatError.at(path, number, count_fault(len(rows), self.users))
        return np.isin(np.array(rows, dtype=str), "1").reshape(self.users, self.columns)


def _visits_fault(cells: list[str], columns: int) -> str | None:
    if not {"0", "1"}.issuperset(cells):
        column, cell = next((n, cell) for n, cell in enumerate(cells, 1) if cell not in ("0", "1"))
        if " " in cell:
            return "cells must be separated by commas, with no spaces"
        return f"column {column} is {quoted(cell)}, not 0 or 1"
    if len(cells) != columns:
        return f"expected {columns} columns, found {len(cells)}"
    return None
