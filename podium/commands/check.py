"""`podium check`: is this file, from any tool, in the exact format?"""

from dataclasses import dataclass
from pathlib import Path

from podium.options import Options
from podium.tasks import detect, load_task
from validation.formats import FormatError


@dataclass(frozen=True)
class Check:
    task: str
    path: Path
    ok: bool
    rows: int | None = None
    fault: str | None = None


def check(file: Path, folder: Path, options: Options) -> Check:
    task = load_task(detect(folder, options.task))
    wanted = task.format(folder, options)
    try:
        return Check(task.name, file, ok=True, rows=len(wanted.read(file)))
    except FormatError as error:
        return Check(task.name, file, ok=False, fault=str(error))
