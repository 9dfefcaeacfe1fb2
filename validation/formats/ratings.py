"""The Yelp rating courses' file: a fixed header, and a row for each test pair."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import numpy as np
import polars as pl

from features.columns import ID_PAIR, PREDICTION
from features.folder.predictions import SWAPPED
from features.read.lines import quoted
from validation.formats.checks import (
    FormatError,
    count_fault,
    prediction_fault,
    read_lines,
    require_shape,
)

# The course's header has spaces, although its rows have none.
RATINGS_HEADER: Final = "user_id, business_id, prediction"

_PLAIN_DECIMAL: Final = r"^[0-9](?:\.[0-9]+)?$"


@dataclass(frozen=True, eq=False)
class RatingsFormat:
    """A header, then a row for each of `pairs` in order, with a plain decimal within 1..5."""

    pairs: pl.DataFrame

    def render(self, predictions: np.ndarray) -> bytes:
        """The file for one float a pair, written to six places."""
        require_shape(predictions, (len(self.pairs),))
        rows = self.pairs.select(*ID_PAIR, pl.Series(PREDICTION, predictions, pl.Float64))
        body = rows.write_csv(include_header=False, float_precision=6, float_scientific=False)
        return f"{RATINGS_HEADER}\n{body}".encode()

    def read(self, path: Path) -> np.ndarray:
        """One float a pair, or a FormatError that names the file's fault."""
        header, *rows = read_lines(path) or [""]
        if header != RATINGS_HEADER:
            cause = f"the header must be exactly {RATINGS_HEADER!r}, and is {quoted(header)}"
            is_swapped = re.match(r"business_id\W+user_id", header)
            raise FormatError.at(path, 1, f"{SWAPPED}: {cause}" if is_swapped else cause)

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
            raise FormatError.at(path, shared + 2, count_fault(len(rows), len(wanted)))
        return predictions.to_numpy()


def _rating_fault(rows: list[str], wanted: list[str], row: int) -> str:
    """Why a row is wrong, given that all before it are right."""
    pair, _, number = rows[row].rpartition(",")
    if pair == wanted[row]:
        return prediction_fault(number, (1, 5))
    if re.search(r"^\s|\s,|,\s", rows[row]):
        return "rows must have no spaces"
    if (fields := rows[row].count(",") + 1) != 3:
        return f"expected 3 comma-separated fields, found {fields}"
    if pair.split(",")[::-1] == wanted[row].split(","):
        return f"{SWAPPED}: expected {wanted[row]!r}, found {pair!r}"
    if pair not in wanted:
        return f"{pair!r} is not a test pair: expected {wanted[row]!r}"
    if len(rows) != len(wanted):
        return f"{count_fault(len(rows), len(wanted))}; {wanted[row]!r} belongs here"
    return f"rows are out of order: expected {wanted[row]!r}, found {pair!r}"
