"""Results by key, in zip files. A zip's checksums reveal damage, and nothing in it is a pickle."""

import hashlib
import json
import os
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from podium.options import Options
from podium.store.files import drafting
from podium.store.versions import versions

FORMAT = 1
MOST_BYTES = 4 << 30


@dataclass(frozen=True)
class Cache:
    """With no folder, nothing is found and nothing is kept."""

    folder: Path | None

    @classmethod
    def of(cls, options: Options) -> Self:
        return cls(options.workdir / "cache" if options.cache else None)

    @staticmethod
    def key(*parts: object) -> str:
        """Other source or libraries give another key, so a stale entry is never looked up."""
        text = json.dumps([FORMAT, versions(), parts], default=str, sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()

    def load(self, key: str) -> dict[str, bytes] | None:
        if self.folder is None:
            return None
        try:
            with zipfile.ZipFile(self.folder / f"{key}.zip") as archive:
                members = {name: archive.read(name) for name in archive.namelist()}
                with suppress(OSError):
                    os.utime(self.folder / f"{key}.zip")
                # Checksums cover the members, but not their list, nor the file's own name.
                return members if archive.comment == _seal(key, members) else None
        except Exception:  # Damage raises errors of many kinds, and the cure is always to refit.
            return None

    def save(self, key: str, members: Mapping[str, bytes]) -> None:
        if self.folder is None:
            return
        # With no wait for the disk: what a crash damages is found out, and refitted.
        with drafting(path := self.folder / f"{key}.zip") as draft:
            with zipfile.ZipFile(draft, "w") as archive:
                archive.comment = _seal(key, members)
                for name, member in members.items():
                    archive.writestr(name, member)
            draft.replace(path)
        _evict(self.folder)


def _evict(folder: Path) -> None:
    """Those that were used longest ago go first. Another run may be doing the same."""
    entries = []
    for path in folder.glob("*.zip"):
        with suppress(OSError):
            entries.append((path.stat().st_mtime, path.stat().st_size, path))
    total = 0
    for _, size, path in sorted(entries, reverse=True):
        if (total := total + size) > MOST_BYTES:
            with suppress(OSError):
                path.unlink()


def _seal(key: str, members: Mapping[str, bytes]) -> bytes:
    return f"{key} {len(members)}".encode()
