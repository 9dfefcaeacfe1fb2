"""The format of a described folder's submission: its sample's, or else its test table's."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from features.columns import PREDICTION
from features.errors import InputError
from features.folder.id_lists import Spelling
from features.folder.layout import Layout
from features.folder.reading import pairs_source
from features.folder.settings import TOML
from features.folder.source import Source
from features.folder.top_k import read_users
from features.read.files import open_bytes
from features.read.header import Header
from features.read.lines import LINE, quoted
from features.read.table import TableFile
from features.read.text import encoding_of
from features.tables import Names
from validation.formats.checks import Format
from validation.formats.lists import IdLists
from validation.formats.numbers import Numbers
from validation.formats.template import Cells, Template, split_lines


def submission_format(layout: Layout) -> Format:
    """The sample with its last column replaced. Without one, the test's ids and `prediction`."""
    return _template(layout, Numbers(layout.settings.scale))


def lists_format(layout: Layout, items: pl.Series, k: int) -> Format:
    """The same for lists of `k` of these ids."""
    if len(items) < k:
        raise InputError.at(
            layout.folder, None, f"has {len(items)} items, too few for lists of {k}"
        )
    spelling, marks, encoding = Spelling(), {",", '"'}, "utf-8"
    form = _template(layout, IdLists(items, k, spelling))
    for sample in layout.sources["sample"]:
        if header := sample.file.header:
            is_quoted = form.before.filter(form.after.is_not_null()).str.ends_with('"').all()
            marks = {'"'} if is_quoted else {'"', header.separator}
            encoding = sample.file.encoding or encoding_of(sample.path)
            # A quote within a quoted cell is written twice.
            spelling = Spelling.of(sample.file.last_cells.str.replace_all('"', '""'))
    _require_listable(layout, items, [*marks, spelling.mark])
    if form.codec == "latin-1":  # It stands for the file's own bytes.
        encoding = encoding.removesuffix("-sig")
        items = pl.Series([each.encode(encoding, "replace").decode(form.codec) for each in items])
    return replace(form, cells=IdLists(items, k, spelling))


def pairs_format(path: Path, names: Names) -> Format:
    """The id columns of a file of pairs, and `prediction`."""
    source = pairs_source(path, names)
    return _as_csv(_ids([source], source.id_columns()), PREDICTION, Numbers())


def _template(layout: Layout, cells: Cells) -> Template:
    for sample in layout.sources["sample"]:
        if sample.file.header:
            return _like_sample(sample.file, sample.file.header, cells)
        return _as_csv(_ids([sample], sample.columns.names), sample.file.columns[-1], cells)
    if not (tests := layout.sources["test"]):
        cause = f"has no test table and no sample submission; set `file` under [test] in {TOML}"
        raise InputError.at(layout.folder, None, cause)
    if layout.k is None:
        return _as_csv(_ids(tests, tests[0].id_columns()), PREDICTION, cells)
    users = read_users(tests, [])[0].rename(lambda _: tests[0].roles.columns["user"])
    return _as_csv(users, PREDICTION, cells)


def _require_listable(layout: Layout, items: pl.Series, marks: list[str]) -> None:
    for mark in sorted(marks):
        if len(found := items.filter(items.str.contains(mark, literal=True))):
            cause = (
                f"the item id {quoted(found[0])} holds {mark!r}, which would break a list. Give a "
                'sample submission whose lists are quoted and parted otherwise, as in "a|b"'
            )
            raise InputError.at(layout.folder, None, cause)


def _ids(sources: Sequence[Source], columns: Sequence[str]) -> pl.DataFrame:
    return pl.concat(source.cells(columns) for source in sources).drop(LINE)


def _as_csv(ids: pl.DataFrame, last: str, cells: Cells) -> Template:
    table = ids.select(pl.all().str.strip_chars(), pl.lit(None).alias(last))
    header, *rows = table.write_csv().split("\n")[:-1]
    after = pl.Series([None, *"\n" * len(rows)], dtype=pl.String)
    return Template(pl.Series([header + "\n", *rows]), after, "utf-8", cells)


def _like_sample(file: TableFile, header: Header, cells: Cells) -> Template:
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
    after = rf'("? *(?:{mark} *)*\r?\n?)$'
    parts = lines.str.extract_groups(rf'{before}(?:[^"]|"")*?{after}').struct.unnest()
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
    ends = parts["2"].zip_with(is_row, lines.clear(len(lines)))
    return Template(parts["1"].zip_with(is_row, lines), ends, codec, cells)


def _lossless_codec(encoding: str, content: bytes) -> str:
    """One that gives these very bytes back. Latin-1 does so for anything that extends ASCII."""
    name = codecs.lookup(encoding).name
    if name in ("utf-16", "utf-32"):
        return f"{name}-{'le' if content.startswith(codecs.BOM_LE) else 'be'}"
    return name if name.startswith(("utf-16", "utf-32")) else "latin-1"
