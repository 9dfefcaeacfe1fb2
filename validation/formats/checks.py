"""What every format is, and the faults that they share."""

import re
from pathlib import Path
from typing import Final, Protocol

import numpy as np

from features.errors import InputError, reading
from features.read.lines import quoted

PLAIN_DECIMAL: Final = r"^-?[0-9]+(?:\.[0-9]+)?$"
LINE_END: Final = re.compile(r"\r\n?|\n")
LINE_END_NAMES: Final = {"\n": "LF", "\r\n": "CRLF", "\r": "CR"}

_BOM: Final = "\ufeff"
_UNDECODABLE: Final = "\N{REPLACEMENT CHARACTER}"


class FormatError(InputError):
    """A submission is not in the exact format."""


class Format(Protocol):
    """The one way to spell a task's predictions as a file."""

    def render(self, predictions: np.ndarray) -> bytes:
        """The file that holds these predictions."""

    def read(self, path: Path) -> np.ndarray:
        """The predictions in a file, or a FormatError that names its fault."""


def require_shape(predictions: np.ndarray, shape: tuple[int, ...]) -> None:
    if predictions.shape != shape:
        raise ValueError(f"predictions have shape {predictions.shape}, not {shape}")


def read_bytes(path: Path) -> bytes:
    """The bytes as a grader sees them: the readers of input would forgive too much."""
    with reading(path):
        return path.read_bytes()


def read_lines(path: Path, line_end: str = "\n", final_newline: bool = True) -> list[str]:
    """A submission's lines, once the faults that an editor hides are ruled out."""
    text = read_bytes(path).decode(errors="replace")
    if not text:
        return []
    if text.startswith(_BOM):
        raise FormatError.at(path, 1, "starts with a byte order mark (BOM)")
    if _UNDECODABLE in text:
        number = text.count("\n", 0, text.index(_UNDECODABLE)) + 1
        raise FormatError.at(path, number, "is not UTF-8 text")
    for number, end in enumerate(LINE_END.findall(text), start=1):
        if end != line_end:
            cause = f"the line ends in {LINE_END_NAMES[end]}, not {LINE_END_NAMES[line_end]}"
            raise FormatError.at(path, number, cause)
    lines = text.removesuffix(line_end).split(line_end)
    if text.endswith(line_end) != final_newline:
        cause = "is missing" if final_newline else "must be left out, as in the sample"
        raise FormatError.at(path, len(lines), f"the final newline {cause}")
    if "" in lines:
        raise FormatError.at(path, lines.index("") + 1, "the line is blank")
    return lines


def prediction_fault(number: str, bounds: tuple[float, float] | None) -> str:
    if not number:
        return "the prediction is empty"
    if number != number.strip():
        return "rows must have no spaces"
    if re.fullmatch(r"[-+]?[0-9.]+[eE][-+]?[0-9]+", number):
        return f"the prediction {quoted(number)} has an exponent; write a plain decimal"
    if bounds and re.match(PLAIN_DECIMAL, number) and not bounds[0] <= float(number) <= bounds[1]:
        return f"the prediction {quoted(number)} is outside {bounds[0]:g}..{bounds[1]:g}"
    return f"the prediction {quoted(number)} is not a plain decimal number, such as 3.5"


def count_fault(found: int, wanted: int) -> str:
    return f"{'missing' if found < wanted else 'extra'} rows: expected {wanted:,}, found {found:,}"
