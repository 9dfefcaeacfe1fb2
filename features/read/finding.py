"""Find a table's files by its name."""

import re
from pathlib import Path

from features.errors import InputError, reading

PARTS = "part[-_.]*"
_PREFIX = "(yelp_(academic_dataset_|training_set_)?)?"
_READABLE = r"\.(csv|tsv|txt|json|jsonl|ndjson|parquet)(\.(gz|bz2|xz|zst))?"
# These are found only to be refused: passing over a packed user.json would cost score in silence.
_PACKED = r"(\.\w+)?\.(zip|tar|tar\.gz|tgz|xlsx)"


def find(folder: Path, *names: str) -> Path | None:
    """The file of the first of these tables that the folder holds, under any usual spelling."""
    with reading(folder):
        files = sorted(path for path in folder.iterdir() if parts_of(path))
    for name in names:
        for extension in (_READABLE, _PACKED):
            pattern = re.compile(f"{_PREFIX}{re.escape(name)}(e?s)?{extension}", re.IGNORECASE)
            found = [path for path in files if pattern.fullmatch(table_name(path))]
            if len(found) > 1:
                both = " and ".join(path.name for path in found)
                raise InputError.at(folder, None, f"{both} could each be the {name} file; keep one")
            if found:
                return found[0]
    return None


def parts_of(path: Path) -> list[Path]:
    """A file itself, or the part files in a folder, as Spark and Dask save a table."""
    if not path.is_dir():
        return [path]
    return sorted(part for part in path.glob(PARTS) if part.is_file() and part.stat().st_size)


def table_name(path: Path) -> str:
    """A folder of parts need not have an extension."""
    return f"{path.name}.csv" if path.is_dir() and not path.suffix else path.name
