"""What the model uses: importance by feature group, and the settings that tuning tried."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from features.data import VisitData
from podium.plan import STACK
from podium.reporting.content import Block, Lines, Omitted
from podium.reporting.findings import Findings
from podium.reporting.shares import share_bars
from podium.reporting.wording import name_of, opening
from podium.store.tuned import tuned_path
from solution.fits import Output
from solution.visits.boosted import BoostedVisits

GAIN_CAPTION = "Gain shows what the trees split on, not what the score would lose without it."


def importance(findings: Findings) -> Iterator[Block]:
    if shares := findings.results[STACK].importance:
        caption = (
            "The trees correct a blend of the predictors, so what those already use shows little "
            "here. The group “predictions” is their output."
        )
        yield _importance(f"the {findings.plan.stacker_name} stacker", shares, caption)
    elif shares := _visit_tree_shares(findings):
        caption = (
            "The group “ridge” holds the ridge regression's scores and what follows from them."
        )
        yield _importance("the lightgbm predictor", shares, caption)
    else:
        reason = (
            "it comes from trees, the xgboost stacker's for ratings and the lightgbm predictor's "
            "for visits, and this run grew none"
        )
        yield Omitted("Importance by feature group", reason)


def tuning_history(findings: Findings, workdir: Path) -> Iterator[Block]:
    plan, metric = findings.plan, findings.plan.metric
    settings = tuned_path(
        workdir, plan.task.name, metric.name, findings.competition.training_digest()
    )
    gains, pruned = _read_gains(settings)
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


def _visit_tree_shares(findings: Findings) -> dict[str, float]:
    """The cache keeps a fit's predictions and not its trees, so they are grown once more."""
    lineup, data = findings.plan.lineup, findings.competition.graded.data
    model = lineup.predictors.get("lightgbm")
    if not (isinstance(model, BoostedVisits) and isinstance(data, VisitData)):
        return {}
    fit = lineup.fit_of("lightgbm", model, None)
    inputs = ("importance", model, data, lineup.seed, list(fit.context.builders), fit.sources)
    return findings.contest.runner.remember(
        inputs, lambda: Output({}, model.importance(data, fit.context))
    ).facts


def _read_gains(settings: Path) -> tuple[dict[str, list[float]], int]:
    """The gains of each model's completed trials, and the number of pruned ones."""
    if not settings.parent.is_dir():
        return {}, 0
    # Imported here: Optuna is slow to load, and many reports have no study.
    from podium.store.studies import read_trials, study_path

    trials = read_trials(study_path(settings))
    gains: dict[str, list[float]] = {}
    for trial in trials:
        if trial.gain is not None:
            gains.setdefault(trial.model, []).append(trial.gain)
    return gains, sum(trial.gain is None for trial in trials)
