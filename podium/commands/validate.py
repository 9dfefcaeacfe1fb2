"""`podium validate`: the local leaderboard."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from podium.contest import open_contest
from podium.leaderboard import Entry, gain_over_plain, outcomes, rank
from podium.options import Options
from podium.pipeline import Gathered, Outcome, gather
from podium.plan import STACK
from podium.progress import stage
from podium.store.files import require_writable, write_whole
from podium.tasks import detect, input_files
from podium.tasks.task import Competition
from validation.intervals import Estimate

EXPORTS = ("splits", "truth", "out_of_fold", "predictions")


@dataclass(frozen=True)
class Leaderboard:
    """`change` is what plug-ins and dropped groups gain, where there are any."""

    task: str
    metric: str
    basis: str
    entries: list[Entry]
    change: Estimate | None
    choices: dict[str, str]
    notes: list[str]
    exported: list[Path]


def validate(folder: Path, options: Options, export: Path | None = None) -> Leaderboard:
    paths = {name: export / f"{name}.parquet" for name in EXPORTS} if export else {}
    for path in paths.values():
        require_writable(path, input_files(folder, detect(folder, options.task), options.test))
    with open_contest(folder, options) as contest:
        plan, competition = contest.plan, contest.competition
        gathered = gather(plan, competition, contest.runner)
        with stage(contest.runner.bars, "Stacking"):
            results = outcomes(contest, gathered)
            change = gain_over_plain(contest, gathered)
    if export:
        for name, table in _tables(competition, gathered, results).items():
            table.write_parquet(content := io.BytesIO())
            write_whole(paths[name], content.getvalue())
    return Leaderboard(
        plan.task.name,
        plan.metric.name,
        competition.basis,
        rank(contest, gathered, results),
        change,
        results[STACK].choices,
        contest.notes,
        list(paths.values()),
    )


def _tables(
    competition: Competition, gathered: Gathered, results: dict[str, Outcome]
) -> dict[str, pl.DataFrame]:
    folds = np.full(len(competition.known_ids), -1)
    for number, rows in enumerate(gathered.folds):
        folds[rows] = number
    target = competition.graded.data.target
    answer = "stars" if target.ndim == 1 else "visits"
    splits = competition.known_ids.with_columns(
        pl.Series(answer, target), pl.Series("fold", folds).replace(-1, None)
    )
    decisions = {name: outcome.decisions("graded") for name, outcome in results.items()}
    return {
        "splits": splits,
        "truth": competition.graded.ids.with_columns(pl.Series(answer, competition.truth)),
        "out_of_fold": splits[np.concatenate(gathered.folds)].hstack(
            pl.DataFrame(gathered.validation.scores)
        ),
        "predictions": competition.graded.ids.hstack(pl.DataFrame(decisions)),
    }
