"""`podium submit`: fit, write the file, check it, and keep a record."""

import json
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from features.errors import InputError
from podium.execution.plugins import load_plugin
from podium.options import Options
from podium.store.cache import Cache
from podium.store.files import drafting, file_digest, require_writable, write_whole
from podium.store.runs import RECORD, keep_run, runs_folder
from podium.store.tuned import candidates
from podium.store.versions import versions
from podium.tasks import detect, input_files, output_name


@dataclass(frozen=True)
class Submission:
    """`estimate` and its 95% `interval` come from the rows that `basis` describes.

    `scores` has every metric as value, low and high, and `course` the course's own figures.
    `fitted` names the models that were not found in the cache.
    """

    task: str
    metric: str
    estimate: float
    interval: list[float]
    path: Path
    seconds: float
    run: str
    basis: str
    scores: dict[str, list[float]]
    course: dict[str, Any]
    weights: dict[str, float]
    choices: dict[str, str]
    settings: dict[str, Any]
    notes: list[str]
    fitted: list[str]


def submit(folder: Path, options: Options, out: Path | None = None) -> Submission:
    start = time.perf_counter()
    task = detect(folder, options.task)
    path = out or options.workdir / output_name(task, options.metric)
    require_output(path, folder, task, options)

    inputs = {source.name: file_digest(source) for source in input_files(folder, task, None)}
    if options.test:
        inputs["--test"] = file_digest(options.test)
    inputs |= {f"--plugin {plugin}": load_plugin(plugin).digest for plugin in options.plugins}
    cache = Cache.of(options)
    settings_digests = {str(source): file_digest(source) for source in candidates(task, options)}
    key = cache.key(task, inputs, settings_digests, options.choices, bool(options.settings))
    fitted: list[str] = []
    # A scheduler that was asked for is always contacted, so that a wrong address never passes.
    if not options.scheduler and (found := cache.load(key)):
        content, facts = found["file"], json.loads(found["facts"])
    else:
        content, facts, fitted = _compete(folder, options, path)
        cache.save(key, {"file": content, "facts": json.dumps(facts).encode()})

    seconds = round(time.perf_counter() - start, 2)
    run = keep_run(
        options.workdir,
        content,
        data=str(folder.resolve()),
        file=output_name(task, options.metric),
        seconds=seconds,
        seed=options.seed,
        inputs=inputs,
        versions=versions(),
        **{name: facts[name] for name in ("task", "metric", "estimate", "interval", "settings")},
    )
    write_whole(path, content)
    return Submission(path=path, seconds=seconds, run=run.id, fitted=fitted, **facts)


def require_output(path: Path, folder: Path, task: str, options: Options) -> None:
    """Refuse a path that cannot be written, or whose writing would lose something."""
    inputs = [
        *input_files(folder, task, options.test),
        *candidates(task, options),
        *options.plugins,
    ]
    runs = runs_folder(options.workdir)
    if path.resolve().is_relative_to(runs.resolve()):
        raise InputError.at(path, None, "is among the kept runs, which are never overwritten")
    require_writable(path, [source for source in inputs if source.exists()])
    require_writable(runs / RECORD)


def _compete(folder: Path, options: Options, path: Path) -> tuple[bytes, dict[str, Any], list[str]]:
    # Imported here: a repeat that the cache answers needs none of the numerical libraries.
    from podium.contest import open_contest
    from podium.pipeline import gather, stack
    from podium.progress import stage
    from validation.answers import course_figures, metrics_for

    with open_contest(folder, options) as contest:
        plan, competition, runner = contest.plan, contest.competition, contest.runner
        gathered = gather(plan, competition, runner)
        with stage(runner.bars, "Stacking"):
            outcome = stack(plan, gathered, runner)

    content = competition.format.render(outcome.decisions("test"))
    with drafting(path) as draft:
        draft.write_bytes(content)
        competition.format.read(draft)

    graded, truth = outcome.decisions("graded"), competition.truth
    estimates = {
        m.name: contest.estimate(graded, m) for m in metrics_for(truth, competition.graded.cases)
    }
    estimate = estimates[plan.metric.name]
    settings = {
        **options.choices,
        "metric": plan.metric.name,
        "predictors": list(plan.lineup.predictors),
        "stacker": plan.stacker_name,
        "plugins": [plugin.name for plugin in options.plugins],
        **{f"{m}.{name}": v for m, values in plan.settings.items() for name, v in values.items()},
    }
    facts = {
        "task": plan.task.name,
        "metric": plan.metric.name,
        "estimate": estimate.value,
        "interval": [estimate.low, estimate.high],
        "basis": competition.basis,
        "scores": {name: [e.value, e.low, e.high] for name, e in estimates.items()},
        "course": course_figures(truth, graded, {name: e.value for name, e in estimates.items()}),
        "weights": outcome.weights,
        "choices": outcome.choices,
        "settings": settings,
        "notes": contest.notes,
    }
    return content, facts, sorted(set(runner.fitted))
