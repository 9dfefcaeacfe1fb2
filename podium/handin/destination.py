"""The folder of a hand-in. It lists what Podium wrote there, so that an edit is never lost."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from features.errors import InputError
from features.read.text import read_text
from podium.store.files import file_digest, write_whole

DIGESTS = ".podium-digests"


@dataclass(frozen=True)
class Destination:
    folder: Path
    force: bool = False

    def require_unedited(self, names: Iterable[str]) -> None:
        ours = self._digests()
        paths = [self.folder / name for name in names]
        edited = [path.name for path in paths if path.exists() and file_digest(path) not in ours]
        if edited and not self.force:
            cause = (
                f"holds {', '.join(edited)}, edited or not written by podium bundle; "
                "choose another --out, or overwrite with --force"
            )
            raise InputError.at(self.folder, None, cause)

    def write(self, files: Mapping[str, bytes]) -> list[Path]:
        self.require_unedited(files)
        # The list goes first and keeps the old digests, so it holds wherever a run is cut short.
        digests = self._digests() | {hashlib.sha256(each).hexdigest() for each in files.values()}
        write_whole(self.folder / DIGESTS, "".join(f"{d}\n" for d in sorted(digests)).encode())
        for name, content in files.items():
            write_whole(self.folder / name, content)
        return [self.folder / name for name in files]

    def _digests(self) -> set[str]:
        path = self.folder / DIGESTS
        return set(read_text(path).split()) if path.exists() else set()
