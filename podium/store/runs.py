"""Every submission, kept with the record of how it was made."""

import filecmp
import json
import secrets
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from podium.store.files import write_whole

FORMAT = 1
RECORD = "record.json"


@dataclass(frozen=True)
class Run:
    """`inputs` maps file names to SHA-256 digests, and `file` is the kept copy's name."""

    id: str
    time: str
    data: str
    file: str
    task: str
    metric: str
    estimate: float
    interval: list[float] | None
    seconds: float
    seed: int
    settings: dict[str, Any]
    inputs: dict[str, str]
    versions: dict[str, str]


def runs_folder(workdir: Path) -> Path:
    return workdir / "runs"


def keep_run(workdir: Path, content: bytes, **facts: Any) -> Run:
    now = datetime.now(UTC)
    run = Run(f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}", now.isoformat(), **facts)
    folder = runs_folder(workdir) / run.id
    write_whole(folder / run.file, content)
    # The record comes last, so a run that has one is whole.
    record = json.dumps({"format": FORMAT, **asdict(run)}, indent=2)
    write_whole(folder / RECORD, f"{record}\n".encode())
    return run


def run_behind(workdir: Path, path: Path) -> Run | None:
    """The latest run that wrote what the file now holds."""
    for run in reversed(read_runs(workdir)[0] if path.exists() else []):
        with suppress(OSError):
            if filecmp.cmp(path, runs_folder(workdir) / run.id / run.file, shallow=False):
                return run
    return None


def read_runs(workdir: Path) -> tuple[list[Run], list[str]]:
    """The runs, oldest first, and a note for each record that could not be read."""
    runs, notes = [], []
    for path in runs_folder(workdir).glob(f"*/{RECORD}"):
        try:
            record = json.loads(path.read_bytes())
            if record.pop("format") > FORMAT:
                notes.append(f"{path} was written by a newer Podium, and is not listed.")
            else:
                runs.append(Run(**record))
        except (OSError, ValueError, TypeError, KeyError, AttributeError):
            notes.append(f"{path} is damaged, and is not listed.")
    return sorted(runs, key=lambda run: run.time), notes
