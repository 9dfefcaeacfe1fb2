"""`podium bundle`: the submission, with what its course wants beside it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from features.errors import InputError
from features.extras import require_extra
from features.read.files import find
from podium.commands.outputs import require_output
from podium.commands.submit import Submission, submit
from podium.commands.validate import validate
from podium.competitions import COMPETITIONS, detect
from podium.display import phrases
from podium.display.results import Result
from podium.execution.plugins import load_plugin
from podium.experiments.configuration import make_pipeline
from podium.handin import cells, write_ups
from podium.handin.destination import Destination
from podium.options import Options
from validation.formats import VisitsFormat

COMMENT_BLOCK = "comment_block.txt"


@dataclass(frozen=True)
class Bundle(Result):
    task: str
    metric: str
    estimate: float
    interval: list[float] | None
    files: list[Path]
    notes: list[str]

    def summary(self) -> Iterator[str]:
        yield from (f"Wrote {path}." for path in self.files)
        yield f"Estimated {self.metric}: {self.estimate:.4f} ({phrases.interval(self.interval)})."
        yield from self.notes


@dataclass(frozen=True)
class _Order:
    """The submission goes to `csv`, in a scratch folder."""

    folder: Path
    options: Options
    names: Sequence[str]
    visited: Sequence[str]
    csv: Path


def bundle(
    folder: Path,
    options: Options,
    out: Path | None,
    names: Sequence[str],
    visited: Sequence[str],
    force: bool,
) -> Bundle:
    competition = detect(folder, options)
    if (task := competition.name) not in _COURSES:
        raise InputError.at(folder, None, f"holds {task}, which has no hand-in; use podium submit")
    make, companions = _COURSES[task]
    csv = competition.outputs[competition.metric(options.metric)]
    destination = Destination(out or options.workdir / "bundle", force)
    for name in (*companions, csv):
        require_output(destination.folder / name, competition.files(folder, options), options)
    destination.require_unedited([*companions, csv])

    with TemporaryDirectory() as scratch:
        order = _Order(folder, replace(options, task=task), names, visited, Path(scratch, csv))
        run, files = make(order)
        written = destination.write({**files, csv: order.csv.read_bytes()})
    return Bundle(task, run.metric, run.estimate, run.interval, written, run.notes)


def _cornell(order: _Order) -> tuple[Submission, dict[str, bytes]]:
    require_extra("notebook", "ipykernel", "nbclient", "nbconvert", "nbformat")
    from podium.handin.notebooks import executed

    folder, options, data = order.folder, order.options, order.folder.resolve()
    catalogue = detect(folder, options).catalogue(folder, options)
    visited = (catalogue.find_items(order.visited) + 1).tolist()
    run = submit(folder, options, order.csv)
    write_up = write_ups.markdown(run, validate(folder, options), _models(run, options))
    sample = find(folder, "sample_bonus_submission")
    erased = VisitsFormat.like(sample).columns if sample else VisitsFormat.columns
    a2 = cells.a2_cells(data, erased, visited, order.names)
    bonus = cells.bonus_cells(data, _as_literals(options), order.csv.name, write_up, order.names)
    return run, executed("a2", a2, order.csv.parent) | executed("bonus", bonus, order.csv.parent)


def _usc(order: _Order) -> tuple[Submission, dict[str, bytes]]:
    if order.visited:
        raise InputError("--visited belongs to the visits task")
    # The block states an execution time, which an answer from the cache would understate.
    run = submit(order.folder, replace(order.options, cache=False), order.csv)
    block = write_ups.comment_block(run, _models(run, order.options), order.names)
    return run, {COMMENT_BLOCK: block.encode()}


def _models(run: Submission, options: Options) -> dict[str, Any]:
    plugins = [load_plugin(path) for path in options.plugins]
    return make_pipeline(COMPETITIONS[run.task], options, plugins).models


def _as_literals(options: Options) -> dict[str, Any]:
    """What repeats the run from any folder. The work folder holds its tuned settings and fits."""

    def literal(value: Any) -> Any:
        if isinstance(value, tuple):
            return [literal(each) for each in value]
        return str(value.resolve()) if isinstance(value, Path) else value

    usual = asdict(Options()) | {"workdir": None, "progress": options.progress}
    return {name: literal(value) for name, value in asdict(options).items() if value != usual[name]}


_COURSES: dict[str, tuple[Callable[[_Order], tuple[Submission, dict[str, bytes]]], list[str]]] = {
    "visits": (_cornell, ["a2.ipynb", "a2.py", "bonus.ipynb", "bonus.py"]),
    "stars": (_usc, [COMMENT_BLOCK]),
}
