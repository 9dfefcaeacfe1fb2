"""The digests of a run's input files, and whether they are still those of what it read."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from podium.store.files import file_digest


@dataclass
class Inputs:
    """Hashes each file once, for as long as it has not been saved again."""

    _seen: dict[Path, tuple[object, str]] = field(default_factory=dict)

    def digests(self, paths: Iterable[Path]) -> dict[Path, str]:
        paths = list(paths)
        for path in paths:
            # Taken first, so that a save during the hashing shows as a change.
            stamp = _stamp(path)
            if path not in self._seen or self._seen[path][0] != stamp:
                self._seen[path] = stamp, file_digest(path)
        return {path: self._seen[path][1] for path in paths}

    def unchanged(self, paths: Iterable[Path]) -> bool:
        """Whether these files were all hashed, and not saved since."""
        return all(path in self._seen and self._seen[path][0] == _stamp(path) for path in paths)


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
