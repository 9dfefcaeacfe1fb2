"""Opening a folder for a command that fits: check the options, read, plan, and start workers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from features.arrays import Floats
from podium.execution.plugins import Plugin, blaming_plugins, load_plugin
from podium.options import Options
from podium.pipeline import MOST_STACKER_ROWS, stacker_folds
from podium.plan import Plan, make_plan
from podium.progress import progress_bars, stage
from podium.runner import Runner, open_runner
from podium.store.tuned import find_tuned
from podium.tasks import detect, load_task
from podium.tasks.task import Competition
from validation.intervals import Estimate
from validation.metrics import Metric


@dataclass(frozen=True)
class Contest:
    """`plan` has the tuned settings, if there are any, and `untuned` the defaults."""

    competition: Competition
    plan: Plan
    untuned: Plan
    runner: Runner
    notes: list[str]

    def estimate(self, decisions: Floats, metric: Metric | None = None) -> Estimate:
        """The score to expect, from decisions on the graded rows."""
        metric, competition = metric or self.plan.metric, self.competition
        tallies = metric.tally(competition.truth, decisions, competition.graded.cases)
        return competition.resampler.estimate(metric, tallies)


@contextmanager
def open_contest(folder: Path, options: Options) -> Iterator[Contest]:
    task = load_task(detect(folder, options.task))
    plugins: Sequence[Plugin] = [load_plugin(path) for path in options.plugins]
    plan = make_plan(task, options, plugins)
    with (
        progress_bars(options.progress) as bars,
        open_runner(options, plugins, bars) as runner,
        blaming_plugins(options.plugins),
    ):
        with stage(bars, "Reading"):
            competition = task.load(folder, options)
        rows = len(competition.graded.data.target)
        plan, size_notes = _fit_to_size(plan, rows, keep_all=bool(options.predictors))
        tuned, notes = find_tuned(task.name, plan.metric.name, competition.training_digest, options)
        notes = [*competition.notes, *size_notes, *notes]
        yield Contest(competition, plan.tuned(tuned), plan, runner, notes)


def _fit_to_size(plan: Plan, rows: int, keep_all: bool) -> tuple[Plan, list[str]]:
    """Leave out the predictors that are too slow for so many rows, unless they were asked for."""
    predictors = plan.lineup.predictors
    slow = [
        n for n, p in predictors.items() if rows > getattr(p, "most_rows", rows) and not keep_all
    ]
    notes = [f"Left out {name}, which is too slow for {rows:,} rows." for name in slow]
    if rows > MOST_STACKER_ROWS:
        sample = sum(map(len, stacker_folds(plan, np.arange(rows))))
        notes.append(f"The stacker learns from a sample: {sample:,} of the {rows:,} training rows.")
    return plan.only([name for name in predictors if name not in slow]), notes
