"""`podium report`: one HTML file on where the models win and fail, and whether to believe them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from podium.commands.outputs import require_output
from podium.competitions import detect
from podium.display.results import Result
from podium.execution.progress import stage
from podium.experiments.experiment import Experiment, open_experiment
from podium.options import Options
from podium.reporting.findings import Findings
from podium.reporting.outline import outline
from podium.reporting.page import render
from podium.store.files import write_whole


@dataclass(frozen=True)
class Report(Result):
    """`fitted` names the predictors that were not found in the cache."""

    task: str
    metric: str
    path: Path
    inputs: list[str]
    notes: list[str]
    fitted: list[str]

    def summary(self) -> Iterator[str]:
        yield from (*self.inputs, f"{self.task}: wrote {self.path}.", *self.notes)


def report(folder: Path, options: Options, out: Path | None = None) -> Report:
    competition = detect(folder, options)
    task = competition.name
    path = out or options.workdir / f"{task}_report.html"
    require_output(path, competition.files(folder, options), options)

    with open_experiment(competition, folder, options) as experiment:
        findings, pipeline = (
            Findings(experiment, experiment.evaluation, folder),
            experiment.pipeline,
        )
        with stage(experiment.runner.bars, "Reporting"):
            subtitle = _settings(folder, experiment)
            page = render(f"Podium report: {task}", subtitle, outline(findings))
    write_whole(path, page)
    inputs, fitted = list(experiment.split.inputs), sorted(experiment.runner.fitted)
    return Report(task, pipeline.metric.name, path, inputs, findings.notes, fitted)


def _settings(folder: Path, experiment: Experiment) -> str:
    """What was run. The folder's whole path stays out, since the page is made to be shared."""
    options, pipeline = experiment.options, experiment.pipeline
    settings = {
        "Folder": folder.resolve().name,
        "metric": pipeline.metric.name,
        "preset": options.preset,
        "stacker": pipeline.stacker_name,
        "without": ", ".join(options.without),
        "plug-ins": ", ".join(plugin.path.name for plugin in experiment.plugins),
        "seed": str(options.seed),
    }
    return " · ".join(f"{name}: {value}" for name, value in settings.items() if value)
