"""Whether a plug-in's gain is a leak: it can read the files, and so the answers that folds hide."""

import numpy as np
import polars as pl

from features.arrays import Columns, Floats
from features.columns import PAIR, RATING
from features.dataset import Dataset
from features.errors import InputError
from features.target_leakage import any_pair_column_leaks
from podium.experiments.changes import out_of_fold_gain
from podium.experiments.evaluation import Evaluation
from podium.experiments.experiment import Experiment
from podium.experiments.in_sample import in_sample
from solution.ensemble import Ensemble
from solution.predictor import SCORE
from solution.ratings.kind import RATINGS
from solution.stacking import EXPECTED, FEATURES
from validation.reweighting import effective_size
from validation.sampling import random_rows

# As a share of the score. Less than this is no reason to refuse anyone's work.
LEAST_LEAK = 0.01
# The Kolmogorov-Smirnov distance that is a difference in kind, and its bound at p = 0.001.
LEAST_DISTANCE, BY_CHANCE = 0.15, 1.95
WITHHELD_SHARE, DEVIATIONS = 0.2, 3


def suspected_leak(experiment: Experiment) -> str | None:
    return _leaking_code(experiment) or in_sample(experiment)


def _leaking_code(experiment: Experiment) -> str | None:
    ours, pipeline = experiment.evaluation, experiment.pipeline.unplugged(experiment.externals)
    if not pipeline.plugged:
        return None
    ours = experiment.evaluate(pipeline) if experiment.externals else ours
    if not (sign := _sign_of_leak(ours, experiment.evaluate(pipeline.unplugged(pipeline.plugged)))):
        return None
    files = experiment.options.external
    names = " or ".join(str(each.path) for each in experiment.plugins if each.path not in files)
    return (
        f"the plug-in {names} is a likely leak: {sign}. It seems to see answers that are hidden "
        "from it, as by reading the training file. Take every rating from `data`."
    )


def require_no_leak(experiment: Experiment) -> None:
    if leak := suspected_leak(experiment):
        raise InputError(f"nothing was written, because {leak}")


def _sign_of_leak(ours: Evaluation, theirs: Evaluation) -> str | None:
    held_out, out_of_fold = ours.gain_over(theirs), out_of_fold_gain(ours, theirs)
    margin, metric = LEAST_LEAK * theirs.estimate().value, ours.metric.name
    if not held_out.interval:
        return None
    if (
        out_of_fold
        and out_of_fold.interval
        and held_out.interval[0] <= 0
        and out_of_fold.interval[0] > max(held_out.interval[1], 0)
        and out_of_fold.value - held_out.value > margin
    ):
        return (
            f"it gains {out_of_fold.value:.4f} in {metric} out of fold, but {held_out.value:+.4f} "
            "on the held-out rows"
        )
    # Held-out rows of the training file leak as the folds do, so their gain must be put to a test.
    if held_out.value > margin and held_out.excludes_zero:
        gain = f"it gains {held_out.value:.4f} in {metric} on held-out rows"
        if _treats_the_test_apart(ours, theirs):
            return f"{gain}, but acts quite differently on the test rows"
        data, seed = ours.split.train, ours.fitted.pipeline.seed
        fewer = data.hold_out(random_rows(len(data.target), WITHHELD_SHARE, seed), last=True)
        part = ours.fitted.fitted_on(fewer)
        if ours.fitted.pipeline.kind is RATINGS and _holds_the_answers(ours, part):
            return f"{gain}, by a figure for users or items that was computed from those very rows"
        if _subtracts_the_known(ours, theirs, part):
            return f"{gain}, but more training rows move its predictions the wrong way"
    return None


def _treats_the_test_apart(ours: Evaluation, theirs: Evaluation) -> bool:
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


def _holds_the_answers(ours: Evaluation, fewer: Ensemble) -> bool:
    """What stays the same with `fewer` ratings comes from elsewhere, like a side column."""
    split, pipeline, data = ours.split, ours.fitted.pipeline, ours.split.train
    assert isinstance(data, Dataset)
    pairs, plugged = data.unlabelled, pipeline.plugged

    def outputs(ensemble: Ensemble) -> Columns:
        columns = ensemble.columns(np.arange(len(pairs)))
        named = {n: columns[n][SCORE] for n in pipeline.predictors} | columns.get(FEATURES, {})
        return {name: values for name, values in named.items() if name.split(".")[0] in plugged}

    whole, part = outputs(ours.fitted.trained), outputs(fewer)
    fixed = [v for name, v in whole.items() if np.allclose(v, part.get(name, 0), equal_nan=True)]
    held_out = (
        pairs[split.validation.rows].select(PAIR).with_columns(pl.Series(RATING, split.truth))
    )
    ratings = pl.concat([data.known.select(held_out.columns), held_out], how="vertical_relaxed")
    return any_pair_column_leaks(ratings, pairs, fixed, data.shape)


def _subtracts_the_known(ours: Evaluation, theirs: Evaluation, fewer: Ensemble) -> bool:
    """A figure that holds the hidden answer gives it up once the known ones are taken from it.

    So rows that raise an honest prediction lower one that rests on such a figure.
    """
    asked = ours.split.validation

    def shift(each: Evaluation, ensemble: Ensemble) -> Floats:
        before = each.fitted.decide(ensemble, asked.rows, asked.weights)
        return _expected(each.validation) - _expected(before)

    honest, shifts = shift(theirs, theirs.fitted.fitted_on(fewer.data)), [shift(ours, fewer)]
    if (pipeline := ours.fitted.pipeline).kind is RATINGS:
        # In the stack, the honest predictors' moves can outweigh those of one with little weight.
        after, before = (each.columns(asked.rows) for each in (ours.fitted.trained, fewer))
        plugged = (name for name in pipeline.predictors if name in pipeline.plugged)
        shifts += (_expected(after[name]) - _expected(before[name]) for name in plugged)
    agreements = ((moved * honest).sum(axis=1) for moved in shifts)
    return any(each.sum() < -DEVIATIONS * np.linalg.norm(each) for each in agreements)


def _moves(ours: Columns, theirs: Columns) -> Floats:
    """How far the plug-ins move each row's prediction."""
    return np.abs(_expected(ours) - _expected(theirs)).mean(axis=1)


def _expected(columns: Columns) -> Floats:
    values = columns.get(EXPECTED, columns[SCORE])
    return values.reshape(len(values), -1).astype(float)
