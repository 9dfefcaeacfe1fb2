"""`podium validate`: the local leaderboard."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from podium.commands.outputs import require_output
from podium.competitions import detect
from podium.display import phrases
from podium.display.results import Result, Table
from podium.execution.progress import stage
from podium.experiments.changes import gains_by_name, verdict
from podium.experiments.configuration import STACK
from podium.experiments.experiment import open_experiment
from podium.experiments.exports import EXPORTS, tables
from podium.experiments.leaderboard import Entry, as_table, contenders, rank
from podium.experiments.leaks import suspected_leak
from podium.options import Options
from podium.store.files import write_whole
from validation.intervals import Estimate


@dataclass(frozen=True)
class Leaderboard(Result):
    """`change` is what plug-ins and dropped groups gain on training rows, where there are any.

    `before` and `after` are then the validation scores. `leak` says why the gain is not believed.
    `verdicts` has what each of your feature groups and predictors adds to all the rest.
    """

    task: str
    metric: str
    basis: str
    entries: list[Entry]
    change: Estimate | None
    verdicts: dict[str, Estimate]
    before: float | None
    after: float | None
    leak: str | None
    choices: dict[str, str]
    inputs: list[str]
    notes: list[str]
    exported: list[Path]

    def summary(self) -> Iterator[str | Table]:
        yield from self.inputs
        yield f"{self.task}: {self.metric} on {self.basis}."
        yield as_table(self.entries, self.metric)
        if self.leak:
            yield f"No verdict, and submit will refuse it, because {self.leak}"
        elif self.change:
            yield f"On held-out training rows, your change is {phrases.comparison(self.change)}."
        if len(self.verdicts) > 1:
            rows = [(name, phrases.comparison(gain)) for name, gain in self.verdicts.items()]
            yield Table(["Yours", "The stack with it, against the stack with only the rest"], rows)
        if self.before is not None:
            yield f"Validation {self.metric}: {self.before:.4f} before, {self.after:.4f} after."
        yield from phrases.choices(self.choices)
        yield from (*self.notes, *(f"Wrote {path}." for path in self.exported), "")


def validate(folder: Path, options: Options, export: Path | None = None) -> Leaderboard:
    competition = detect(folder, options)
    paths = {name: export / f"{name}.parquet" for name in EXPORTS} if export else {}
    for path in paths.values():
        require_output(path, competition.files(folder, options), options)
    with open_experiment(competition, folder, options) as experiment:
        evaluations = contenders(experiment.evaluation)
        with stage(experiment.runner.bars, "Stacking"):
            entries, judged = rank(evaluations), verdict(experiment, folder)
            leak = suspected_leak(experiment)
            verdicts = {} if leak else gains_by_name(experiment)
        for name, table in tables(experiment, evaluations) if export else ():
            table.write_parquet(content := io.BytesIO())
            write_whole(paths[name], content.getvalue())
    return Leaderboard(
        task=competition.name,
        metric=experiment.pipeline.metric.name,
        basis=experiment.split.basis,
        entries=entries,
        change=judged.gain if judged and not leak else None,
        verdicts=verdicts,
        before=judged.before if judged else None,
        after=judged.after if judged else None,
        leak=leak,
        choices=evaluations[STACK].fitted.stack.choices,
        inputs=list(experiment.split.inputs),
        notes=experiment.notes,
        exported=list(paths.values()),
    )
