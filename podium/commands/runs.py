"""`podium runs`: the earlier submissions."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from podium.display import phrases
from podium.display.results import Result, Table
from podium.options import Options
from podium.store.runs import Run, read_runs, runs_folder


@dataclass(frozen=True)
class ListedRun(Run):
    """`differs` has the settings and inputs on which the runs of this task do not all agree."""

    path: Path
    differs: dict[str, Any]


@dataclass(frozen=True)
class Runs(Result):
    runs: list[ListedRun]
    notes: list[str]

    def summary(self) -> Iterator[str | Table]:
        rows = [
            (
                run.id,
                run.task,
                f"{run.metric} {run.estimate:.4f} ({phrases.interval(run.interval)})",
                f"{run.seconds:.1f}",
                phrases.settings(run.differs),
            )
            for run in self.runs
        ]
        if rows:
            yield Table(["Run", "Task", "Estimate", "Seconds", "Differs in"], rows)
            folder = self.runs[0].path.parents[1]
            yield f"Each run's file and record are in {folder}, under its name."
        else:
            yield "No runs yet in this work folder."
        yield from self.notes


def runs(options: Options) -> Runs:
    found, notes = read_runs(options.workdir)
    values = defaultdict(set)
    for run in found:
        for name, value in _facts(run).items():
            values[run.task, name].add(repr(value))
    listed = [
        ListedRun(
            **vars(run),
            path=runs_folder(options.workdir) / run.id / run.file,
            differs={n: value for n, value in _facts(run).items() if len(values[run.task, n]) > 1},
        )
        for run in found
    ]
    return Runs(listed, notes)


def _facts(run: Run) -> dict[str, Any]:
    """Inputs count as one fact, so that a file that only some runs had shows as a difference."""
    inputs = hashlib.sha256(repr(sorted(run.inputs.items())).encode()).hexdigest()
    return {**run.settings, "inputs": inputs[:8], "source": run.versions["source"][:8]}
