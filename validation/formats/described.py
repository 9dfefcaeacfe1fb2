"""The format of a described folder's submission: its sample's, or else its test table's."""

import codecs
import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from features.columns import PREDICTION
from features.errors import InputError
from features.folder.layout import Layout
from features.folder.reading import pairs_source
from features.folder.settings import TOML
from features.folder.source import Source
from features.folder.values import Bounds
from features.read.files import encoding_of, open_bytes
from features.read.header import Header
from features.read.lines import LINE
from features.read.table import TableFile
from features.tables import Names
from validation.formats.checks import Format
from validation.formats.template import Template, split_lines


def submission_format(layout: Layout) -> Format:
    """The sample with its last column replaced. Without one, the test's ids and `prediction`."""
    bounds, tests = layout.settings.scale, layout.sources["test"]
    for sample in layout.sources["sample"]:
        if sample.file.header:
            return _like_sample(sample.file, sample.file.header, bounds)
        return _as_csv([sample], sample.columns.names, sample.file.columns[-1], bounds)
    if not tests:
        cause = f"has no test table and no sample submission; set `file` under [test] in {TOML}"
        raise InputError.at(layout.folder, None, cause)
    return _as_csv(tests, tests[0].id_columns(), PREDICTION, bounds)


def pairs_format(path: Path, names: Names) -> Format:
    """The id columns of a file of pairs, and `prediction`."""
    source = pairs_source(path, names)
    return _as_csv([source], source.id_columns(), PREDICTION, None)


def _as_csv(sources: Sequence[Source], ids: Sequence[str], last: str, bounds: Bounds) -> Template:
    cells = pl.concat(source.cells(ids) for source in sources).drop(LINE)
    cells = cells.select(pl.all().str.strip_chars(), pl.lit(None).alias(last))
    header, *rows = cells.write_csv().split("\n")[:-1]
    after = pl.Series([None, *"\n" * len(rows)], dtype=pl.String)
    return Template(pl.Series([header + "\n", *rows]), after, "utf-8", bounds)


def _like_sample(file: TableFile, header: Header, bounds: Bounds) -> Template:
    numbers = pl.concat(rows[LINE] for rows in file.blocks(file.columns[-1:]))
    with open_bytes(file.path) as stream:
        content = stream.read()
    codec = _lossless_codec(file.encoding or encoding_of(file.path), content)
    lines = split_lines(content.decode(codec, "replace"))
    separator = header.separator
    if codec == "latin-1" and not separator.isascii():
        separator = separator.encode(file.encoding or "utf-8").decode(codec)
    mark = re.escape(separator)
    cell = r'"(?:[^"]|"")*"|.*?' if header.has_quoting else ".*?"
    before = rf'^((?:(?:{cell}){mark}){{{len(file.columns) - 1}}} *"?)'
    parts = lines.str.extract_groups(rf'{before}[^"]*?("? *(?:{mark} *)*\r?\n?)$').struct.unnest()
    is_row = pl.int_range(1, len(lines) + 1, dtype=pl.UInt32, eager=True).is_in(numbers.implode())
    if (is_short := is_row & parts["1"].is_null()).any():
        # Rows that stop before their last cell, as `U1-I2` below `userID-itemID,prediction`.
        ids = rf"^((?:(?:{cell}){mark}){{{max(len(file.columns) - 2, 0)}}}[^\r\n\x22]*)(\r?\n?)$"
        short = lines.str.extract_groups(ids).struct.unnest()
        short = short.with_columns(pl.col("1") + separator)
        parts = pl.DataFrame([short[n].zip_with(is_short, parts[n]) for n in parts.columns])
    if (unfit := is_row & parts["1"].is_null()).any():
        cause = f"a sample's row must be one line that ends in its {file.columns[-1]} cell"
        raise InputError.at(file.path, unfit.arg_true()[0] + 1, cause)
    after = parts["2"].zip_with(is_row, lines.clear(len(lines)))
    return Template(parts["1"].zip_with(is_row, lines), after, codec, bounds)


def _lossless_codec(encoding: str, content: bytes) -> str:
    """One that gives these very bytes back. Latin-1 does so for anything that extends ASCII."""
    name = codecs.lookup(encoding).name
    if name in ("utf-16", "utf-32"):
        return f"{name}-{'le' if content.startswith(codecs.BOM_LE) else 'be'}"
    return name if name.startswith(("utf-16", "utf-32")) else "latin-1"
