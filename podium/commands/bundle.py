"""`podium bundle`: the submission, with what its course wants beside it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from features.errors import InputError
from features.read.finding import find
from features.yelp.sides import SIDE_TABLES
from podium.commands.outputs import require_output
from podium.commands.submit import Submission, submit
from podium.commands.validate import validate
from podium.competitions import COMPETITIONS, detect
from podium.display import phrases
from podium.display.results import Result
from podium.execution.plugins import load_plugins
from podium.experiments.configuration import make_pipeline
from podium.handin import reruns, write_ups
from podium.handin.a2 import a2_files
from podium.handin.destination import Destination
from podium.options import Options
from solution.pipeline import Pipeline

SCRIPT, COMMENT_BLOCK = "competition.py", "comment_block.txt"


@dataclass(frozen=True)
class Bundle(Result):
    task: str
    metric: str
    estimate: float
    interval: list[float] | None
    files: list[Path]
    basis: str
    notes: list[str]

    def summary(self) -> Iterator[str]:
        yield from (f"Wrote {path}." for path in self.files)
        yield phrases.estimated(self.metric, self.estimate, self.interval, self.basis)
        yield from self.notes


@dataclass(frozen=True)
class _Order:
    """The files are for the folder `out`. The submission goes to `csv`, in a scratch folder."""

    folder: Path
    options: Options
    names: Sequence[str]
    visited: Sequence[str]
    out: Path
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
    if options.features or options.own_predictors:
        raise InputError("a hand-in repeats the run from files, so put your code in a plug-in")
    make, companions = _COURSES[task]
    csv = competition.outputs[competition.metric(options.metric)]
    destination = Destination(out or options.workdir / "bundle", force)
    for name in (*companions, csv):
        require_output(destination.folder / name, competition.files(folder, options), options)
    destination.require_unedited([*companions, csv])

    with TemporaryDirectory() as scratch:
        options = replace(options, task=task)
        order = _Order(folder, options, names, visited, destination.folder, Path(scratch, csv))
        run, files = make(order)
        written = destination.write({**files, csv: order.csv.read_bytes()})
    return Bundle(task, run.metric, run.estimate, run.interval, written, run.basis, run.notes)


def _cornell(order: _Order) -> tuple[Submission, dict[str, bytes]]:
    folder, options, names, out = order.folder, order.options, order.names, order.out
    catalogue = detect(folder, options).catalogue(folder, options)
    visited = (catalogue.find_items(order.visited) + 1).tolist()
    run = submit(folder, options, order.csv)
    pipeline = _pipeline(run, options)
    write_up = write_ups.markdown(run, validate(folder, options), pipeline.models)
    repeating = reruns.repeating_options(run, options, pipeline)
    a2 = a2_files(folder, catalogue, visited, names, out, order.csv.parent)
    return run, a2 | reruns.bonus_files(folder, repeating, write_up, names, out, order.csv, options)


def _usc(order: _Order) -> tuple[Submission, dict[str, bytes]]:
    if order.visited:
        raise InputError("--visited belongs to the visits task")
    # The block states an execution time, which an answer from the cache would understate.
    run = submit(order.folder, options := replace(order.options, cache=False), order.csv)
    pipeline = _pipeline(run, options)
    side_files = [
        path for name in (*SIDE_TABLES, "review_train") if (path := find(order.folder, name))
    ]
    block = write_ups.comment_block(run, pipeline, side_files, order.names)
    repeating = reruns.repeating_options(run, options, pipeline)
    script = reruns.competition_script(block, repeating, order.out)
    return run, {COMMENT_BLOCK: block.encode(), SCRIPT: script.encode()}


def _pipeline(run: Submission, options: Options) -> Pipeline:
    return make_pipeline(COMPETITIONS[run.task], options, load_plugins(options))


_COURSES: dict[str, tuple[Callable[[_Order], tuple[Submission, dict[str, bytes]]], list[str]]] = {
    "visits": (_cornell, ["a2.ipynb", "a2.py", "bonus.ipynb", "bonus.py"]),
    "stars": (_usc, [SCRIPT, COMMENT_BLOCK]),
}
