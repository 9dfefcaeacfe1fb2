"""What the model uses: importance by feature group, and the settings that tuning tried."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from podium.reporting.content import Block, Lines, Omitted
from podium.reporting.findings import Findings
from podium.reporting.shares import share_bars
from podium.reporting.wording import name_of, opening

GAIN_CAPTION = "Gain shows what the trees split on, not what the score would lose without it."
STACKER_CAPTION = (
    "The trees correct a blend of the predictors, so what those already use shows little here. "
    "The group “predictions” is their output."
)


def importance(findings: Findings) -> Iterator[Block]:
    fitted = findings.stack.fitted
    explained = {
        name: out.importance for name, out in fitted.trained.outputs.items() if out.importance
    }
    if shares := fitted.stack.importance:
        yield _importance(f"the {findings.pipeline.stacker_name} stacker", shares, STACKER_CAPTION)
    elif not explained:
        yield Omitted("Importance by feature group", "it comes from trees, and this run grew none")
    for name, shares in explained.items():
        caption = "A group that --without does not know holds the scores that the trees start from."
        yield _importance(f"the {name} predictor", shares, caption)


def tuning_history(findings: Findings) -> Iterator[Block]:
    metric = findings.pipeline.metric
    gains, pruned = _read_gains(findings.experiment.tuned_files.study)
    if not gains:
        yield Omitted("The tuning history", "podium tune has no trial on this data and metric")
        return
    best = {model: np.maximum.accumulate(values) for model, values in gains.items()}
    improved = {model: values[-1] - values[0] for model, values in best.items()}
    most = max(improved, key=improved.__getitem__)
    yield Lines(
        title=f"Tuning improved {most} most, by {improved[most]:.4f} in {name_of(metric)}"
        if improved[most]
        else "No tuning trial beat its model's first settings",
        x_label="The model's completed trials",
        y_label=f"{opening(name_of(metric))} gained so far",
        series={m: (np.arange(1.0, len(v) + 1), v - v[0]) for m, v in best.items()},
        caption=f"Best trial so far against the first, for {', '.join(best)}. Pruned trials, not "
        f"shown: {pruned}. These gains are on the search's own holdout, which flatters them.",
    )


def _importance(owner: str, shares: dict[str, float], caption: str) -> Block:
    top = max(shares, key=shares.__getitem__)
    title = f"The group “{top}” gives {owner} {shares[top]:.0%} of its gain"
    return share_bars(title, "Share of gain", "Feature group", shares, f"{caption} {GAIN_CAPTION}")


def _read_gains(study: Path) -> tuple[dict[str, list[float]], int]:
    """The gains of each model's completed trials, and the number of pruned ones."""
    if not study.exists():
        return {}, 0
    # Imported here: Optuna is slow to load, and many reports have no study.
    from podium.store.studies import read_trials

    trials = read_trials(study)
    gains: dict[str, list[float]] = {}
    for trial in trials:
        if trial.gain is not None:
            gains.setdefault(trial.model, []).append(trial.gain)
    return gains, sum(trial.gain is None for trial in trials)
