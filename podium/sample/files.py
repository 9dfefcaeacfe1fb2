"""Writing generated files without harm to what is already there."""

import filecmp
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

from features.errors import InputError

# Each file's text by its relative path, in blocks, so that a large one is never held whole.
Files: TypeAlias = dict[str, Iterable[str]]
BLOCK_ROWS = 20_000


def save(folder: Path, files: Files) -> None:
    """Write the files into `folder`, or none of them if one would replace other content."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".sample-") as staging:
            drafts = {folder / name: Path(staging, str(n)) for n, name in enumerate(files)}
            for (target, draft), blocks in zip(drafts.items(), files.values(), strict=True):
                with draft.open("w", encoding="utf-8", newline="") as file:
                    file.writelines(blocks)
                if target.exists() and not filecmp.cmp(draft, target, shallow=False):
                    cause = "exists with other content; move it away or choose another folder"
                    raise InputError.at(target, None, cause)
            for target, draft in drafts.items():
                if not target.exists():
                    target.parent.mkdir(exist_ok=True)
                    draft.rename(target)
    except OSError as error:
        raise InputError.at(folder, None, f"cannot write the sample: {error}") from error
