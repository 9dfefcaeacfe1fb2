"""An account of a run in words, for whoever grades it."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from podium.commands.submit import Submission
from podium.commands.validate import Leaderboard
from podium.competitions.stars import TOTALS_NOTE
from podium.display.phrases import interval
from podium.display.text import printable
from podium.handin.descriptions import describe
from podium.handin.notebooks import Cell
from podium.handin.text import commented, verbatim
from solution.kind import ALONE
from solution.pipeline import Pipeline

COMMENT_WIDTH = 96
MADE_BY = "Podium made this notebook, and the script that is exported from it."


def opening(title: str, names: Sequence[str], body: str) -> Cell:
    group = [f"Study group: {', '.join(map(verbatim, names))}"] if names else []
    return "markdown", "\n\n".join([f"# {title}", *group, MADE_BY, body])


def markdown(run: Submission, board: Leaderboard, models: Mapping[str, Any]) -> str:
    """`models` has the predictors and the stacker, by name."""
    lines = ["## The predictors", ""]
    for entry in board.entries:
        if entry.name in run.settings["predictors"]:
            weight = f"; weight {run.weights[entry.name]:.0%}" if entry.name in run.weights else ""
            lines.append(
                f"- {verbatim(entry.name)}: {describe(models[entry.name])}"
                f"{_settings(run, entry.name)} "
                f"Alone, its {run.metric} is {entry.score.value:.4f}{weight}."
            )
    stacker = run.settings["stacker"]
    lines += [
        "\n## How they were combined\n",
        "Each predictor scored training users whom it had not seen, with the same columns erased, "
        f"and the stacker {verbatim(stacker)} learnt from those scores. "
        f"{describe(models[stacker])}{_settings(run, stacker)}\n",
        *(f"- {verbatim(case)}: {verbatim(choice)}" for case, choice in run.choices.items()),
        "\n## The score to expect\n",
        f"The estimated {run.metric} is {run.estimate:.4f} ({interval(run.interval)}), "
        f"from {run.basis}.",
    ]
    return "\n".join(lines).replace("\n\n\n", "\n\n")


def comment_block(
    run: Submission, pipeline: Pipeline, side_files: Sequence[Path], names: Sequence[str]
) -> str:
    """The comment that the USC course wants at the top of an entry."""
    paragraphs = [
        *_method(run, pipeline, side_files),
        f"The figures below are for {run.basis}.",
        *([f"Study group: {', '.join(names)}"] if names else []),
    ]
    filled = (
        textwrap.fill(printable(text), COMMENT_WIDTH, subsequent_indent="  " * text.startswith("-"))
        for text in paragraphs
    )
    sections = {
        "Method Description": "\n".join(filled),
        "Error Distribution": "\n".join(f"{band}: {n}" for band, n in run.course["errors"].items()),
        "RMSE": f"{run.measured['rmse']:.6f}",
        "Execution Time": f"{run.seconds:.0f}s",
    }
    return commented("\n\n".join(f"{title}:\n{body}" for title, body in sections.items())) + "\n"


def _method(run: Submission, pipeline: Pipeline, side_files: Sequence[Path]) -> Iterator[str]:
    if len(run.weights) == 1 and pipeline.stacker_name == ALONE:
        yield f"Made by Podium. {describe(pipeline.predictors[next(iter(run.weights))])}"
    else:
        yield "Made by Podium. The ratings come from a two-level ensemble. Its first level has:"
        for name, weight in run.weights.items():
            yield f"- {describe(pipeline.predictors[name])} Its weight is {weight:.0%}."
        yield (
            "The second level learns from their predictions for held-out folds of the training "
            f"ratings. {describe(pipeline.stacker)}"
        )
    if side_files:
        yield f"Beside the ratings, it reads {', '.join(path.name for path in side_files)}."
    if TOTALS_NOTE in run.notes:
        yield "It uses the average stars and review counts in the profiles, as the rules allow."
    if groups := [group for group in pipeline.plugged if group in pipeline.builders]:
        yield f"Our own features: {', '.join(groups)}."


def _settings(run: Submission, model: str) -> str:
    own = [
        verbatim(f"{key.removeprefix(f'{model}.')}={value}")
        for key, value in run.settings.items()
        if key.startswith(f"{model}.")
    ]
    return f" Settings: {', '.join(own)}." if own else ""
