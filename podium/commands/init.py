"""`podium init`: write down how a folder was understood, for its owner to correct."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from features.errors import InputError
from features.folder import describe, init_toml
from features.folder.settings import TOML, settings_file
from podium.competitions import COURSES, detect
from podium.display.results import Result
from podium.options import Options
from podium.store.files import write_whole


@dataclass(frozen=True)
class Described(Result):
    """`text` is the file's content. One that is there already is never `written` over."""

    path: Path
    written: bool
    text: str

    def summary(self) -> Iterator[str]:
        yield from self.text.splitlines()
        kept = f"{self.path} is there already, and stays as it is. In full, it means the above."
        yield f"Wrote {self.path}." if self.written else kept


def init(folder: Path, options: Options) -> Described:
    competition = detect(folder, options)
    if competition.name in (course.name for course in COURSES.values()):
        raise InputError.at(folder, None, f"holds {competition.name}, which needs no {TOML}")
    layout, path = describe(folder), settings_file(folder)
    holdout = competition.split(folder, options).splitter.name
    text = init_toml(replace(layout, holdout=holdout, metric=competition.metrics[0].name))
    if written := not path.exists():
        write_whole(path, text.encode())
    return Described(path, written, text)
