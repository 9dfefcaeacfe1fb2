"""Whether another tool's predictions come from a model that had trained on their answers."""

import math
from collections.abc import Callable

import numpy as np
import polars as pl

from features.arrays import Columns, Floats
from features.columns import PAIR
from features.dataset import Dataset
from features.yelp.totals import uses_totals
from podium.experiments.changes import out_of_fold_gain
from podium.experiments.configuration import make_pipeline
from podium.experiments.evaluation import Evaluation
from podium.experiments.experiment import Experiment
from podium.experiments.externals import ExternalFile
from podium.experiments.folds import PlannedFit
from podium.experiments.selection import suited
from podium.options import Options
from solution.predictor import SCORE
from validation.ranking import hits

# As shares of the score, by kind: the least difference between two gains that is no accident of the
# folds, and a gain over the default preset that is well beyond any published method's.
LEAST_GAP = {"ratings": 0.005, "visits": 0.03, "top-k": 0.1}
MOST_GAIN = {"ratings": 0.03, "visits": 0.04, "top-k": 0.1}
LEAST_CORRELATION_GAP = 0.08
DEVIATIONS = 4
LEAST_HITS, COMPARED_PLACES, LEAST_LEAD = 50, 10, 1.15


def in_sample(experiment: Experiment) -> str | None:
    for name, file in experiment.externals.items():
        if sign := _sign(experiment, name, file):
            return (
                f"{file.path} is a likely leak: {sign}. It seems to be made in sample. Answer each "
                "fit's queries by a model with only the rows that training.parquet marks for it."
            )
    return None


def _sign(experiment: Experiment, name: str, file: ExternalFile) -> str | None:
    # Each file stands alone, since one leak would hide the gain from another. And it stands beside
    # a preset, since an honest tool may have a large and uneven gain over weak predictors.
    pipeline = experiment.pipeline.unplugged(experiment.externals.keys() - {name})
    kind, data = pipeline.kind, experiment.split.train
    usual = (each for each in kind.presets["fast"].predictors if kind.suits(each, data))
    pipeline = pipeline.only([*pipeline.predictors, *usual])
    ours, theirs = (experiment.evaluate(each) for each in (pipeline, pipeline.unplugged([name])))
    own = next(filter(None, (sign(file, theirs) for sign in _OWN_SIGNS[kind.name])), None)
    return own or _gap(ours, theirs) or _too_good(experiment, ours, theirs)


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


def _too_good(experiment: Experiment, ours: Evaluation, theirs: Evaluation) -> str | None:
    def is_beyond(rival: Evaluation) -> bool:
        gain, most = ours.gain_over(rival), MOST_GAIN[experiment.pipeline.kind.name]
        return gain.interval is not None and gain.interval[0] > most * rival.estimate().value

    if not is_beyond(theirs):
        return None
    options = Options(metric=ours.metric.name, seed=experiment.options.seed)
    default = make_pipeline(experiment.competition, options, [])
    rival = experiment.evaluate(suited(default, experiment.split, options, experiment.runner))
    if not is_beyond(rival):
        return None
    return (
        f"it takes {ours.metric.name} to {ours.estimate().value:.4f}, where the default preset has "
        f"{rival.estimate().value:.4f}, and no model without the answers is that far ahead"
    )


def _knows_one_part(file: ExternalFile, theirs: Evaluation) -> str | None:
    """The stack hardly shows a leak in rows that it does not learn from, so ask a regression."""
    fitted, plan = theirs.fitted, file.plan
    out_of_fold, folds = fitted.out_of_fold, plan.folds[: len(fitted.out_of_fold.folds)]
    columns = fitted.trained.columns(plan.validation.rows)
    scores = {name: columns[name][SCORE] for name in fitted.pipeline.predictors}
    given = np.concatenate([file.of(fit) for fit in folds])
    correlations = {
        "out-of-fold": _partial_correlation(given, out_of_fold.truth, out_of_fold.meta.scores),
        "validation": _partial_correlation(file.of(plan.validation), plan.validation.truth, scores),
    }
    noise = DEVIATIONS * math.sqrt(1 / out_of_fold.truth.size + 1 / plan.validation.truth.size)
    (there, less), (here, more) = sorted(correlations.items(), key=lambda pair: pair[1])
    if more - max(less, 0) < LEAST_CORRELATION_GAP + noise or more < 2 * less:
        return None
    return (
        f"it correlates with the other predictors' errors at {more:.2f} on the {here} rows, but "
        f"at {less:z.2f} on the {there} rows"
    )


def _partial_correlation(given: Floats, truth: Floats, others: Columns) -> float:
    table = np.column_stack([each.ravel() for each in (given, truth, *others.values())])
    table = table[np.isfinite(given.ravel())]
    pair, controls = table[:, :2], np.column_stack([table[:, 2:], np.ones(len(table))])
    left, right = (pair - controls @ np.linalg.lstsq(controls, pair)[0]).T
    return float(left @ right / (np.linalg.norm(left) * np.linalg.norm(right) + 1e-6))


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


def _finds_none_or_too_many(file: ExternalFile, theirs: Evaluation) -> str | None:
    """A tool that has seen the answers leaves them out as already taken, or else lists them."""
    plan, fitted, leads = file.plan, theirs.fitted, {}
    first = fitted.out_of_fold.meta.take(np.arange(len(fitted.out_of_fold.folds[0])))
    decided = fitted.stack.decide(first, theirs.metric)[SCORE], theirs.decisions
    for fit, lists in zip((plan.folds[0], plan.validation), decided, strict=True):
        given, truth = file.of(fit)[: len(lists)], fit.truth[: len(lists)]
        # Of Podium's candidates, those that honest lists hold too are no worse than the rest.
        shared = sum(np.isin(ours, own).sum() for ours, own in zip(lists, given, strict=True))
        if hits(truth, lists).mean() * shared >= LEAST_HITS and not hits(truth, given).any():
            return f"its lists for {fit.name} hold none of the hidden answers, as if already taken"
        own, usual = (hits(truth, each[:, :COMPARED_PLACES]).sum() + 1 for each in (given, lists))
        leads[fit.name] = own / usual, 1 / own + 1 / usual
    (there, (less, left)), (here, (more, right)) = sorted(leads.items(), key=lambda pair: pair[1])
    noise = math.exp(DEVIATIONS * math.sqrt(left + right))
    if more < LEAST_LEAD or more < less * LEAST_LEAD * noise:
        return None
    return f"it has {more:.1f} times the stack's hits in {here}, but {less:.1f} times in {there}"


_OWN_SIGNS: dict[str, list[Callable[[ExternalFile, Evaluation], str | None]]] = {
    "ratings": [_knows_one_part, _errors_cancel],
    "visits": [_knows_one_part],
    "top-k": [_finds_none_or_too_many],
}
