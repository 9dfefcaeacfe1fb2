"""Any competition's tables, from a folder or from frames."""

from features.folder.frames import from_frames, pairs_from_frame
from features.folder.ids import ids_as_given, ids_as_text
from features.folder.init import init_toml
from features.folder.layout import Layout, describe
from features.folder.reading import pairs_from_file, read_tables

__all__ = [
    "Layout",
    "describe",
    "from_frames",
    "ids_as_given",
    "ids_as_text",
    "init_toml",
    "pairs_from_file",
    "pairs_from_frame",
    "read_tables",
]
