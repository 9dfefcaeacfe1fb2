"""Find a CSV file's header and separator, and match columns by name."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from features.errors import InputError
from features.read.lines import numbered_lines, quoted
from features.read.text import Block

SEPARATORS = (",", ";", "\t", "|", "::", " ")
MAX_TITLE_LINES = 50


@dataclass(frozen=True)
class Header:
    """`line` is 0 when the names come from elsewhere than the file."""

    line: int
    separator: str
    names: Sequence[str]

    @property
    def has_quoting(self) -> bool:
        """Files with a separator such as `::` choose it so that no cell needs quotes."""
        return len(self.separator.encode()) == 1


def column_key(name: str) -> str:
    """What `user_id`, ` User ID` and `userId` have in common."""
    return re.sub(r"[\W_]", "", name).lower()


def plain_name(name: str, position: int) -> str:
    """A name that Polars takes for neither a pattern nor a lack of one."""
    if name == "*" or (name.startswith("^") and name.endswith("$")):
        return f"({name})"
    # pandas leaves its index unnamed, and calls it this when it reads the file back.
    return name or f"Unnamed: {position}"


def alike(column: str, names: Iterable[str]) -> list[str]:
    """The keys of a nested field, as in `attributes.WiFi`, may differ only in their capitals."""
    spelt = str if "." in column else column_key
    return [name for name in names if spelt(name) == spelt(column)]


def find_header(path: Path, block: Block, likely: Collection[str], separator: str | None) -> Header:
    """The first line that holds most of the likely names. A title may stand above it."""
    candidates, keys = _candidates(_top_lines(block), separator), set(map(column_key, likely))

    def merit(candidate: Header) -> tuple[int, ...]:
        hits = len(keys.intersection(map(column_key, candidate.names)))
        # Spaces come last, because they also cut a title into words.
        is_marked = candidate.separator != " "
        return hits > 0 and is_marked, hits, -candidate.line, is_marked, len(candidate.names)

    header = max(candidates, key=merit, default=Header(1, ",", []))
    for above in candidates:
        is_above = above.line < header.line and above.separator == header.separator != " "
        if is_above and _looks_like_a_row(above.names, header):
            cause = f"is a row above the header of line {header.line}"
            raise InputError.at(path, above.line, cause)
    return header


def given_header(path: Path, block: Block, names: Sequence[str], separator: str | None) -> Header:
    """The header of a file that has none. Its separator cuts the first row into these columns."""
    lines = _top_lines(block) or {1: ""}
    line, text = next(iter(lines.items()))
    cuts = [
        row
        for row in _candidates(lines, separator)
        if len(row.names) >= len(names) and not "".join(row.names[len(names) :]).strip()
    ]
    fitting = [row.separator for row in cuts if row.line == line]
    fitting = [each for each in fitting if each != " "] or fitting
    # A first row may fit by chance, as `1::Toy Story::Animation|Children|Comedy` does with `|`.
    counts = Counter(row.separator for row in cuts)
    fitting = [each for each in fitting if counts[each] == max(map(counts.__getitem__, fitting))]
    if not separator and (not fitting or len(fitting) > 1 < len(names)):
        cause = f"no one separator cuts {quoted(text)} into the {len(names)} columns of `header`"
        raise InputError.at(path, line, f"{cause}; mend `header`, or set `separator`")
    return Header(0, separator or fitting[0], names)


def _top_lines(block: Block) -> dict[int, str]:
    top = numbered_lines(block.cut(block.lines.start + MAX_TITLE_LINES)[0])
    return {line: text[: csv.field_size_limit()] for line, text in top.iter_rows() if text.strip()}


def _candidates(lines: dict[int, str], separator: str | None) -> list[Header]:
    return [
        Header(line, mark, _cells(text, mark))
        for line, text in lines.items()
        for mark in ([separator] if separator else SEPARATORS)
    ]


def _cells(text: str, separator: str) -> list[str]:
    if len(separator) > 1:
        return text.split(separator)
    return next(csv.reader([text], delimiter=separator))


def _looks_like_a_row(cells: Sequence[str], header: Header) -> bool:
    return len(cells) == len(header.names) > 1 and all(re.fullmatch(r"\S+", cell) for cell in cells)
