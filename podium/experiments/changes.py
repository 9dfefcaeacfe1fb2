"""What plug-ins and dropped groups are worth, and whether a plug-in's gain is a leak."""

from dataclasses import dataclass, replace

import numpy as np

from features.arrays import Columns, Floats
from features.errors import InputError
from podium.experiments.evaluation import Evaluation
from podium.experiments.experiment import Experiment
from solution.pipeline import Pipeline
from solution.predictor import SCORE
from solution.stacking import EXPECTED
from validation.intervals import Estimate, paired_gain
from validation.reweighting import effective_size

# As a share of the score. Less than this is no reason to refuse anyone's work.
LEAST_LEAK = 0.01
# The Kolmogorov-Smirnov distance that is a difference in kind, and its bound at p = 0.001.
LEAST_DISTANCE, BY_CHANCE = 0.15, 1.95


@dataclass(frozen=True)
class Verdict:
    """People choose by `gain`, so it is on training rows. The others are validation scores."""

    gain: Estimate | None
    before: float
    after: float


def verdict(experiment: Experiment) -> Verdict | None:
    """The stack against the same without plug-ins and with every feature group, if that differs."""
    pipeline, competition = experiment.pipeline, experiment.competition
    plain = replace(_without_plugins(pipeline), builders=competition.builders)
    if (plain.predictors, plain.builders) == (pipeline.predictors, pipeline.builders):
        return None
    ours, theirs = experiment.evaluation, experiment.evaluate(plain)
    return Verdict(out_of_fold_gain(ours, theirs), theirs.estimate().value, ours.estimate().value)


def suspected_leak(experiment: Experiment) -> str | None:
    """A plug-in can read the files by itself, and so see the answers that a fold hides."""
    if not experiment.plugins:
        return None
    ours, theirs = experiment.evaluation, experiment.evaluate(_without_plugins(experiment.pipeline))
    held_out, out_of_fold = ours.gain_over(theirs), out_of_fold_gain(ours, theirs)
    margin, metric = LEAST_LEAK * theirs.estimate().value, ours.metric.name
    if not held_out.interval:
        return None
    if (
        out_of_fold
        and out_of_fold.interval
        and out_of_fold.interval[0] > max(held_out.interval[1], 0)
        and out_of_fold.value - held_out.value > margin
    ):
        sign = (
            f"it gains {out_of_fold.value:.4f} in {metric} out of fold, but {held_out.value:+.4f} "
            "on the held-out rows"
        )
    elif (
        held_out.value > margin and held_out.excludes_zero and _treats_the_test_apart(ours, theirs)
    ):
        sign = (
            f"it gains {held_out.value:.4f} in {metric} on held-out rows, but acts quite "
            "differently on the test rows"
        )
    else:
        return None
    names = " or ".join(str(plugin.path) for plugin in experiment.plugins)
    return (
        f"the plug-in {names} is a likely leak: {sign}. It seems to see answers that are hidden "
        "from it, as by reading the training file. Take every rating from `data`."
    )


def require_no_leak(experiment: Experiment) -> None:
    if leak := suspected_leak(experiment):
        raise InputError(f"nothing was written, because {leak}")


def out_of_fold_gain(ours: Evaluation, theirs: Evaluation) -> Estimate | None:
    """On out-of-fold rows that neither stacker learnt from. None: there are too few to split."""
    fitted, split = ours.fitted, ours.split
    rows = fitted.out_of_fold
    among = split.splitter.compared(split.train, rows.rows, fitted.pipeline.seed)
    if among.all() or not among.any():
        return None
    learnt, compared = np.flatnonzero(~among), np.flatnonzero(among)
    first, second = (each.fitted.cross_checked(learnt, compared) for each in (ours, theirs))
    return paired_gain(ours.metric, rows.truth[among], first, second, rows.meta.cases.take(among))


def _without_plugins(pipeline: Pipeline) -> Pipeline:
    own = [name for name in pipeline.predictors if name not in pipeline.plugged_predictors]
    builders = {g: b for g, b in pipeline.builders.items() if g not in pipeline.plugged_builders}
    plain = pipeline.only(own or [pipeline.kind.baseline])
    return replace(plain, builders=builders, plugged_predictors={}, plugged_builders={})


def _treats_the_test_apart(ours: Evaluation, theirs: Evaluation) -> bool:
    """Held-out rows of the training file leak as the folds do, so only the test rows can tell."""
    if not len(ours.split.test.rows):
        return False
    held_out, tested = _moves(ours.validation, theirs.validation), _moves(ours.test, theirs.test)
    order, weights = np.argsort(held_out), ours.cases.weights
    shares = np.concatenate([[0], np.cumsum(weights[order]) / weights.sum()])
    points = np.concatenate([held_out, tested])
    below = np.searchsorted(np.sort(tested), points, "right") / len(tested)
    distance = np.abs(shares[np.searchsorted(held_out[order], points, "right")] - below).max()
    noise = BY_CHANCE * np.sqrt(1 / effective_size(weights) + 1 / len(tested))
    return bool(distance > max(LEAST_DISTANCE, noise))


def _moves(ours: Columns, theirs: Columns) -> Floats:
    """How far the plug-ins move each row's prediction."""
    first, second = (columns.get(EXPECTED, columns[SCORE]) for columns in (ours, theirs))
    return np.abs(first - second).reshape(len(first), -1).mean(axis=1)
