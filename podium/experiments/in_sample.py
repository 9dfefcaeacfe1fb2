"""Whether another tool's predictions come from a model that had trained on their answers."""

import math
from collections.abc import Callable

import numpy as np
import polars as pl

from features.columns import PAIR
from features.dataset import Dataset
from features.yelp.totals import uses_totals
from podium.experiments.changes import out_of_fold_gain
from podium.experiments.evaluation import Evaluation
from podium.experiments.experiment import Experiment
from podium.experiments.externals import ExternalFile
from podium.experiments.folds import PlannedFit
from validation.ranking import hits

# As shares of the score: the least difference between two gains that is no accident of the folds,
# and by kind, a gain that is several times what any published method has over the `fast` preset.
LEAST_GAP = {"ratings": 0.005, "visits": 0.03, "top-k": 0.25}
MOST_GAIN = {"ratings": 0.1, "visits": 0.12, "top-k": 1.0}
DEVIATIONS = 4
LEAST_HITS = 50


def in_sample(experiment: Experiment) -> str | None:
    for name, file in experiment.externals.items():
        if sign := _sign(experiment, name, file):
            return (
                f"{file.path} is a likely leak: {sign}. It seems to be made in sample. Answer each "
                "fit's queries by a model with only the rows that training.parquet marks for it."
            )
    return None


def _sign(experiment: Experiment, name: str, file: ExternalFile) -> str | None:
    # Each file stands alone, since one leak would hide the gain from another.
    pipeline = experiment.pipeline.unplugged(experiment.externals.keys() - {name})
    kind, data = pipeline.kind, experiment.split.train
    ours, theirs = (experiment.evaluate(each) for each in (pipeline, pipeline.unplugged([name])))
    if kind.name in _OWN_SIGNS and (sign := _OWN_SIGNS[kind.name](file, theirs)):
        return sign
    if not (_gap(ours, theirs) or _too_good(ours, theirs)):
        return None
    # An honest tool may have a large and uneven gain over predictors that are just weak.
    usual = (each for each in kind.presets["fast"].predictors if kind.suits(each, data))
    pipeline = pipeline.only([*pipeline.predictors, *usual])
    ours, theirs = (experiment.evaluate(each) for each in (pipeline, pipeline.unplugged([name])))
    return _gap(ours, theirs) or _too_good(ours, theirs)


def _gap(ours: Evaluation, theirs: Evaluation) -> str | None:
    held_out, out_of_fold = ours.gain_over(theirs), out_of_fold_gain(ours, theirs)
    if not (held_out.interval and out_of_fold and out_of_fold.interval):
        return None
    least = LEAST_GAP[ours.fitted.pipeline.kind.name] * theirs.estimate().value
    noise = math.hypot(held_out.margin, out_of_fold.margin)
    (more, here), (less, there) = sorted(
        [(out_of_fold.value, "out-of-fold"), (held_out.value, "validation")], reverse=True
    )
    if more - less < least + noise or more < 2 * max(less, least):
        return None
    return (
        f"the stack gains {more:.4f} from it on the {here} rows, but "
        f"{'loses' if less < 0 else 'only'} {abs(less):.4f} on the {there} rows"
    )


def _too_good(ours: Evaluation, theirs: Evaluation) -> str | None:
    gain, before = ours.gain_over(theirs), theirs.estimate().value
    most = MOST_GAIN[ours.fitted.pipeline.kind.name] * before
    if not gain.interval or gain.interval[0] <= most:
        return None
    scores = f"{before:.4f} to {ours.estimate().value:.4f}"
    return f"it takes {ours.metric.name} from {scores}, far beyond any model without the answers"


def _errors_cancel(file: ExternalFile, theirs: Evaluation) -> str | None:
    """One model's errors on a user's unseen ratings share a part, so they correlate positively.

    A model that was fitted to them has made them sum to nearly nothing.
    """
    data = theirs.split.train
    assert isinstance(data, Dataset), "the kind decides the type of its data"
    if uses_totals(data, theirs.fitted.pipeline.builders):  # Those tell the sum, within the rules.
        return None
    error = pl.col("error")

    def products(fit: PlannedFit) -> list[pl.Series]:
        rows = fit.queries.with_columns(error=file.of(fit) - fit.truth).drop_nans("error")
        rows = rows.with_columns(error - error.mean())
        shared = (error.sum() ** 2 - (error**2).sum()) / pl.len()
        return [rows.group_by(side).agg(shared)["error"] for side in PAIR]

    for fits in (file.plan.folds, [file.plan.validation]):
        terms = pl.concat(each for fit in fits for each in products(fit)).to_numpy()
        if terms.sum() < -DEVIATIONS * np.linalg.norm(terms):
            return "its errors on one user's or item's held-out ratings cancel out"
    return None


def _avoids_the_answers(file: ExternalFile, theirs: Evaluation) -> str | None:
    """A tool lists nothing that it has seen a user take, which shows what the answers are."""
    plan, fitted = file.plan, theirs.fitted.out_of_fold
    assert fitted.meta.candidates is not None
    for fit, lists in (
        (plan.folds[0], fitted.meta.candidates),
        (plan.validation, theirs.decisions),
    ):
        rows = min(len(lists), len(fit.rows))
        given, lists, truth = file.of(fit)[:rows], lists[:rows], fit.truth[:rows]
        # Of Podium's candidates, those that honest lists hold too are no worse than the rest.
        is_listed = np.array([np.isin(ours, own) for ours, own in zip(lists, given, strict=True)])
        expected = hits(truth, lists).mean() * is_listed.sum()
        if expected >= LEAST_HITS and not hits(truth, given).any():
            return f"its lists for {fit.name} hold none of the hidden answers, as if already taken"
    return None


_OWN_SIGNS: dict[str, Callable[[ExternalFile, Evaluation], str | None]] = {
    "ratings": _errors_cancel,
    "top-k": _avoids_the_answers,
}
