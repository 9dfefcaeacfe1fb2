"""An account of a run in words, from its own figures and its models' own descriptions."""

import inspect
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from podium.commands.submit import Submission
from podium.commands.validate import Leaderboard
from podium.display.phrases import interval
from podium.display.text import printable
from podium.handin.text import verbatim
from podium.own_packages import PACKAGES
from validation.course import usc_block

COMMENT_WIDTH = 96


def markdown(run: Submission, board: Leaderboard, models: Mapping[str, Any]) -> str:
    """`models` has the predictors and the stacker, by name."""
    lines = ["## The predictors", ""]
    for entry in board.entries:
        if entry.name in run.settings["predictors"]:
            weight = f"; weight {run.weights[entry.name]:.0%}" if entry.name in run.weights else ""
            lines.append(
                f"- {verbatim(entry.name)}: {_summary(models[entry.name])}"
                f"{_settings(run, entry.name)} "
                f"Alone, its {run.metric} is {entry.score.value:.4f}{weight}."
            )
    stacker = run.settings["stacker"]
    lines += [
        "\n## How they were combined\n",
        "Each predictor scored training users whom it had not seen, with the same columns erased, "
        f"and the stacker {verbatim(stacker)} learnt from those scores. "
        f"{_summary(models[stacker])}{_settings(run, stacker)}\n",
        *(f"- {verbatim(case)}: {verbatim(choice)}" for case, choice in run.choices.items()),
        "\n## The score to expect\n",
        f"The estimated {run.metric} is {run.estimate:.4f} ({interval(run.interval)}), "
        f"from {run.basis}.",
    ]
    return "\n".join(lines).replace("\n\n\n", "\n\n")


def comment_block(run: Submission, models: Mapping[str, Any], names: Sequence[str]) -> str:
    stacker = run.settings["stacker"]
    paragraphs = [
        f"Made by Podium. The stacker {stacker} combines out-of-fold predictions.",
        *(f"- {name}: {_summary(models[name])}" for name in [*run.settings["predictors"], stacker]),
        f"The errors below are those on {run.basis}.",
        *run.notes,
        *([f"Study group: {', '.join(names)}"] if names else []),
    ]
    method = "\n".join(textwrap.fill(printable(text), COMMENT_WIDTH) for text in paragraphs)
    return usc_block(method, run.course["errors"], run.measured["rmse"], run.seconds)


def _summary(model: object) -> str:
    """The first paragraph of its docstring. A file about one model describes it at the top."""
    kind = type(model)
    if kind.__module__.split(".")[0] not in PACKAGES:
        return "A plug-in."
    text = inspect.getdoc(kind) or ""
    # A dataclass with no docstring gets its signature as one, and others only explain settings.
    if text.startswith((f"{kind.__name__}(", "`")):
        text = inspect.getdoc(inspect.getmodule(kind)) or ""
    return " ".join(text.split("\n\n")[0].split())


def _settings(run: Submission, model: str) -> str:
    own = [
        verbatim(f"{key.removeprefix(f'{model}.')}={value}")
        for key, value in run.settings.items()
        if key.startswith(f"{model}.")
    ]
    return f" Settings: {', '.join(own)}." if own else ""
