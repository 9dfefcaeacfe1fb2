"""One file of a competition, with the role of each column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import polars as pl

from features.errors import InputError
from features.folder.roles import LIKELY, Columns, Roles
from features.folder.settings import TOML, Section
from features.folder.values import Bounds, interactions
from features.read.header import column_key
from features.read.lines import by_line
from features.read.table import TableFile


@dataclass(frozen=True)
class Source:
    file: TableFile
    section: Section
    columns: Columns
    roles: Roles

    @classmethod
    def open(
        cls, path: Path, section: Section, table: str | None, likely: Sequence[str] = ()
    ) -> Self:
        """The file's header, with no roles yet. `table` is its section of competition.toml."""
        likely = [*LIKELY, *likely, *filter(None, section.stated.values())]
        file = TableFile.open(path, likely, section.separator, section.encoding, section.header)
        remedy = "name that column {role}"
        if table:
            remedy = f"set `{{role}}` under [{table}] in {TOML}, or `header` if the file has none"
        return cls(file, section, Columns(str(path), file.columns, remedy), Roles())

    @property
    def path(self) -> Path:
        return self.file.path

    @property
    def others(self) -> list[str]:
        """The columns without a role."""
        return [name for name in self.columns.names if name not in self.roles.used]

    def with_roles(
        self, wanted: Sequence[str], like: Mapping[str, str], split: Mapping[str, str]
    ) -> Self:
        """`like` has another table's names for the roles."""
        return replace(self, roles=self.columns.roles(wanted, self.section.stated, like, split))

    def with_id(self, role: str, column: str) -> Self:
        return replace(self, roles=Roles({role: column}))

    def without_last(self) -> Self:
        """A submission's last column holds its predictions, whatever its name."""
        return replace(self, columns=replace(self.columns, names=self.columns.names[:-1]))

    def read(self, bounds: Bounds = None) -> pl.DataFrame:
        """The columns that have a role, checked and under Podium's names."""
        blocks = self.file.blocks(self.roles.used)
        parts = [interactions(b, self.roles, by_line(self.path, b), bounds) for b in blocks]
        return pl.concat(parts, rechunk=True)

    def cells(self, columns: Sequence[str]) -> pl.DataFrame:
        """LINE and these columns, as the file spells them."""
        return pl.concat(self.file.blocks(columns))

    def id_columns(self) -> list[str]:
        """What names a row: its own id if it has one, and its user and item."""
        pair = [*self.roles.split, *(self.roles.columns.get(role) for role in ("user", "item"))]
        own = [name for name in self.others if _is_row_id(name)]
        return [name for name in self.columns.names if name in (*pair, *own[:1])]


def open_queries(
    path: Path,
    sections: Sequence[Section],
    like: Mapping[str, str],
    split: Mapping[str, str],
    ids: Sequence[str] = ("user", "item"),
) -> Source:
    """A file of pairs or of users, by its own header, or else as one of these sections says."""
    wanted, faults = [*ids, *(["time"] if "time" in like and "item" in ids else [])], []
    # A stated header would take any file's own for a row, so it is tried last.
    for section in sorted([*sections, Section()], key=lambda each: bool(each.header)):
        try:
            source = Source.open(path, section, None, [*like.values(), *split])
            source = source.with_roles(wanted, like, split)
            source.columns.require(source.roles, ids)
        except InputError as error:
            faults.append((section != Section(), error))
        else:
            return source
    raise min(faults, key=lambda fault: fault[0])[1]


def _is_row_id(column: str) -> bool:
    stem = column_key(column).removesuffix("id")
    kinds = ("", "row", "test", "testdata", "data", "pair", "query", "rating", "review", "sample")
    return column_key(column).endswith("id") and stem in kinds
