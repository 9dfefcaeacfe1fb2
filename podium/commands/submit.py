"""`podium submit`: fit, write the file, check it, and keep a record."""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from features.errors import InputError
from features.read.finding import PARTS
from podium.commands.outputs import require_output
from podium.display import phrases
from podium.display.results import Result, Table
from podium.execution.plugins import Plugin, load_plugins
from podium.options import Options
from podium.store.cache import Cache
from podium.store.files import require_writable, write_whole
from podium.store.inputs import Inputs
from podium.store.runs import RECORD, keep_run, run_behind, runs_folder
from podium.store.tuned import settings_files
from podium.store.versions import versions

READINGS = 3


@dataclass(frozen=True)
class Submission(Result):
    """`estimate` and its 95% `interval` come from the rows that `basis` describes.

    There is no interval where no rows like the test's can be had. `scores` has every metric as
    value, low and high, and `measured` its plain value on those rows. `course` has the course's own
    figures, and `inputs` says what was read. `fitted` names the models that were not in the cache.
    """

    task: str
    metric: str
    estimate: float
    interval: list[float] | None
    path: Path
    seconds: float
    run: str
    basis: str
    scores: dict[str, list[Any]]
    measured: dict[str, float]
    course: dict[str, Any]
    stack: str
    weights: dict[str, float]
    choices: dict[str, str]
    settings: dict[str, Any]
    inputs: list[str]
    notes: list[str]
    fitted: list[str]

    def summary(self) -> Iterator[str | Table]:
        yield from self.inputs
        yield f"{self.task}: wrote {self.path} in {self.seconds:.1f} s, and checked its format."
        yield phrases.estimated(self.metric, self.estimate, self.interval, self.basis)
        others = {name: row[0] for name, row in self.scores.items() if name != self.metric}
        yield f"Also: {phrases.listed(others, '.4f')}."
        yield from phrases.course(self.course)
        yield f"The stack is {self.stack}."
        yield from phrases.choices(self.choices)
        yield from (*self.notes, f"Kept as run {self.run}.", "")


@dataclass(frozen=True)
class _Entry:
    """A finished file, the `digests` of what it was made from, and the facts of its result."""

    content: bytes
    name: str
    digests: dict[Path, str]
    facts: dict[str, Any]


def submit(folder: Path, options: Options, out: Path | None = None) -> Submission:
    start, inputs, cache = time.perf_counter(), Inputs(), Cache.of(options)
    plugins = load_plugins(options)
    require_writable(runs_folder(options.workdir) / RECORD)
    key, fitted = _key(folder, options, plugins), list[str]()
    # A scheduler that was asked for is always contacted, so that a wrong address never passes.
    if options.scheduler or not (entry := _recall(cache.load(key), inputs)):
        entry, fitted = _compete(folder, options, plugins, inputs, out)
        digests = {str(path): digest for path, digest in entry.digests.items()}
        index = json.dumps([entry.name, digests, entry.facts]).encode()
        if key == _key(folder, options, plugins):
            cache.save(key, {"file": entry.content, "index": index})
    path = out or options.workdir / entry.name
    require_output(path, entry.digests, options)

    seconds = round(time.perf_counter() - start, 2)
    facts = entry.facts
    facts["notes"] = [*_replacing(path, folder, options), *facts["notes"]]
    test = options.test and options.test.absolute()
    used = {path.absolute() for path in settings_files(options)}
    read = {
        "--test" if p == test else _name(p): d for p, d in entry.digests.items() if p not in used
    }
    run = keep_run(
        options.workdir,
        entry.content,
        data=str(folder.resolve()),
        file=entry.name,
        seconds=seconds,
        seed=options.seed,
        inputs=read | {_flag(plugin, options): plugin.digest for plugin in plugins},
        versions=versions(),
        **{name: facts[name] for name in ("task", "metric", "estimate", "interval", "settings")},
    )
    write_whole(path, entry.content)
    return Submission(path=path, seconds=seconds, run=run.id, fitted=fitted, **facts)


def _replacing(path: Path, folder: Path, options: Options) -> Iterator[str]:
    if (run := run_behind(options.workdir, path)) and Path(run.data) != folder.resolve():
        kept = runs_folder(options.workdir) / run.id / run.file
        yield f"This replaced the submission for another folder, {run.data}. It is kept as {kept}."


def _name(path: Path) -> str:
    return f"{path.parent.name}/{path.name}" if path.match(PARTS) else path.name


def _flag(plugin: Plugin, options: Options) -> str:
    return f"--{'external' if plugin.path in options.external else 'plugin'} {plugin.path}"


def _key(folder: Path, options: Options, plugins: Sequence[Plugin]) -> str:
    """All that decides which files a run reads, and what it does with them."""
    listing = [sorted(folder.absolute().glob(each)) for each in ("*", f"*/{PARTS}")]
    listing.append(settings_files(options))
    test = options.test and options.test.absolute()
    digests = [(plugin.version, *plugin.predictors) for plugin in plugins]
    places = folder.absolute(), Path.cwd(), test, repr(options.settings)
    return Cache.key(places, listing, options.task, options.choices, digests)


def _recall(members: dict[str, bytes] | None, inputs: Inputs) -> _Entry | None:
    """An earlier run's entry, if its files are as they were. This loads no numerical library."""
    if members is None:
        return None
    name, stored, facts = json.loads(members["index"])
    digests = {Path(path): digest for path, digest in stored.items()}
    fresh = all(path.is_file() for path in digests) and inputs.digests(digests) == digests
    return _Entry(members["file"], name, digests, facts) if fresh else None


def _compete(
    folder: Path, options: Options, plugins: Sequence[Plugin], inputs: Inputs, out: Path | None
) -> tuple[_Entry, list[str]]:
    from podium.competitions import detect
    from podium.experiments.experiment import open_experiment
    from podium.experiments.submission import checked_file, facts_of

    def sources() -> list[Path]:
        files = detect(folder, options).files(folder, options)
        return [path.absolute() for path in (*files, *settings_files(options))]

    for _ in range(READINGS):
        digests, competition = inputs.digests(sources()), detect(folder, options)
        name = competition.outputs[competition.metric(options.metric)]
        path = out or options.workdir / name
        require_output(path, digests, options)
        with open_experiment(competition, folder, options, plugins) as experiment:
            # A file that was saved between its hashing and its reading has another digest by now.
            if inputs.unchanged(sources()):
                form = experiment.split.format or competition.format(folder, options)
                content = checked_file(experiment, form, path)
                entry = _Entry(content, name, digests, facts_of(experiment))
                return entry, sorted(experiment.runner.fitted)
    raise InputError.at(folder, None, "its files keep changing as they are read; let them settle")
