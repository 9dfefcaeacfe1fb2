"""Sort a folder's files into tables, by their names and then by their columns."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from features.errors import InputError, reading
from features.folder.roles import NOUNS, is_index, words
from features.folder.settings import TOML, Settings, settings_file
from features.folder.source import Source
from features.read.finding import parts_of, table_name

SIDES: Final = {"users": "user", "items": "item"}

_WORDS = {
    "train": "train(ing)?(set|data)?",
    "valid": "val(id(ation)?)?(set|data)?",
    "test": "test(ing)?(set|data)?",
    "sample": "sample(submiss?i?on)?",
}
_TABLE = r".*\.(csv|tsv|txt|dat|json|jsonl|ndjson|parquet|train|valid|test)(\.(gz|bz2|xz|zst))?"
PACKED = r".*\.(zip|tar|tar\.gz|tgz|7z|rar|xlsx?)"
_NOTES = r"(readme|licen[cs]e|requirements|description)\b.*"


@dataclass
class Listing:
    """`tables` are the files by table. `unnamed` are readable files that no name gives a role."""

    tables: dict[str, list[Path]]
    unnamed: list[Path]
    passed_over: dict[Path, str]


def list_folder(folder: Path, settings: Settings) -> Listing:
    listing = Listing({table: [] for table in settings.sections}, [], {})
    toml = settings_file(folder)
    for table, section in settings.sections.items():
        for name in [section.file] if isinstance(section.file, str) else section.file or []:
            if not ((folder / name).exists() and parts_of(folder / name)):
                raise InputError.at(toml, None, f"{table}.file: there is no file {name}")
            listing.tables[table].append(folder / name)
    stated = {toml, *(path for paths in listing.tables.values() for path in paths)}
    with reading(folder):
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    # Beside train_submissions.csv, test_submissions.csv is the test table.
    twins = {w for p in paths if _tables_named(p.name) == ["train"] for w in words(p.name)}
    for path in (path for path in paths if path not in stated):
        tables = _tables_named(path.name)
        if reason := _reason_to_pass(path, tables, twins & {"submissions"}):
            listing.passed_over[path] = reason
        elif not tables or _is_profiles(path, settings):
            listing.unnamed.append(path)
        elif settings.sections[tables[0]].file is None:
            listing.tables[tables[0]].append(path)
        else:
            listing.passed_over[path] = f"{TOML} sets `file` under [{tables[0]}]"
    return listing


def _tables_named(name: str) -> list[str]:
    said = " ".join(words(name))
    if re.search(r"submi", said) and re.search("sample|example|template|format|dummy", said):
        return ["sample"]
    return [table for table, word in _WORDS.items() if re.search(rf"\b{word}\b", said)]


def _reason_to_pass(path: Path, tables: list[str], harmless: set[str]) -> str | None:
    name, said = (
        table_name(path).lower(),
        " ".join(w for w in words(path.name) if w not in harmless),
    )
    if not parts_of(path):
        return "it is a folder"
    if re.fullmatch(PACKED, name):
        return "it is an archive or a workbook; unpack it, or save it as CSV, to have it read"
    if re.fullmatch(_NOTES, name) or not re.fullmatch(_TABLE, name):
        return "its name is not a table's"
    if len(tables) > 1:
        return f"its name says both {' and '.join(tables)}"
    if tables in ([], ["test"]) and re.search(r"\b(submi|predictions?\b)", said):
        return "it looks like an earlier submission"
    if tables in ([], ["test"]) and re.search(r"\b(answer|solution|truth)s?\b", said):
        return "it looks like the answers"
    return None


def sides_named(path: Path) -> list[str]:
    """The side tables that a file's name speaks of."""
    said = {form for word in words(path.name) for form in (word, word[:-1], word[:-2])}
    return [table for table, role in SIDES.items() if said.intersection(NOUNS[role])]


def _is_profiles(path: Path, settings: Settings) -> bool:
    """Whether a file such as `train_users.csv` describes one side, and holds no pairs."""
    if len(sides_named(path)) != 1 or _tables_named(path.name) == ["sample"]:
        return False
    section = settings.sections[_tables_named(path.name)[0]]
    columns, like = Source.open(path, section, None).columns, settings.train.stated | section.stated
    has_ids = [bool(columns.usual(role)) or columns.has(role, like.get(role)) for role in NOUNS]
    describes = len([name for name in columns.names if not is_index(name)]) > 1
    return describes and sum(has_ids) == 1 and not columns.has("rating", like.get("rating"))
