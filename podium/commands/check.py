"""`podium check`: is this file, from any tool, in the exact format?"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from podium.competitions import detect
from podium.display.results import Result
from podium.options import Options
from validation.formats import FormatError


@dataclass(frozen=True)
class Check(Result):
    task: str
    path: Path
    ok: bool
    rows: int | None = None
    fault: str | None = None

    def summary(self) -> Iterator[str]:
        yield self.fault or f"{self.path}: {self.rows:,} rows in the exact {self.task} format."


def check(file: Path, folder: Path, options: Options) -> Check:
    competition = detect(folder, options)
    wanted = competition.format(folder, options)
    try:
        return Check(competition.name, file, ok=True, rows=len(wanted.read(file)))
    except FormatError as error:
        return Check(competition.name, file, ok=False, fault=str(error))
