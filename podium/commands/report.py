"""`podium report`: one HTML file on where the models win and fail, and whether to believe them."""

from dataclasses import dataclass
from pathlib import Path

from podium.commands.submit import require_output
from podium.contest import open_contest
from podium.options import Options
from podium.pipeline import gather
from podium.plan import Plan
from podium.progress import stage
from podium.reporting.findings import Findings
from podium.reporting.outline import outline
from podium.reporting.page import render
from podium.store.files import write_whole
from podium.tasks import detect


@dataclass(frozen=True)
class Report:
    """`fitted` names the predictors that were not found in the cache."""

    task: str
    metric: str
    path: Path
    notes: list[str]
    fitted: list[str]


def report(folder: Path, options: Options, out: Path | None = None) -> Report:
    task = detect(folder, options.task)
    path = out or options.workdir / f"{task}_report.html"
    require_output(path, folder, task, options)

    with open_contest(folder, options) as contest:
        plan, runner = contest.plan, contest.runner
        findings = Findings(contest, gather(plan, contest.competition, runner))
        with stage(runner.bars, "Reporting"):
            sections = outline(findings, folder, options)
            page = render(f"Podium report: {task}", _settings(folder, options, plan), sections)
    write_whole(path, page)
    return Report(task, plan.metric.name, path, contest.notes, sorted(set(runner.fitted)))


def _settings(folder: Path, options: Options, plan: Plan) -> str:
    """What was run. The folder's whole path stays out, since the page is made to be shared."""
    settings = {
        "Folder": folder.resolve().name,
        "metric": plan.metric.name,
        "preset": options.preset,
        "stacker": plan.stacker_name,
        "without": ", ".join(options.without),
        "plug-ins": ", ".join(plugin.name for plugin in options.plugins),
        "seed": str(options.seed),
    }
    return " · ".join(f"{name}: {value}" for name, value in settings.items() if value)
