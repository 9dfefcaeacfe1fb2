"""What plug-ins and dropped groups are worth."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from podium.experiments.evaluation import Evaluation
from podium.experiments.experiment import Experiment
from solution.pipeline import Pipeline
from validation.intervals import Estimate, paired_gain


@dataclass(frozen=True)
class Verdict:
    """People choose by `gain`, so it is on training rows. The others are validation scores."""

    gain: Estimate | None
    before: float
    after: float


def verdict(experiment: Experiment, folder: Path) -> Verdict | None:
    """The stack against the same without plug-ins and with every feature group, if that differs."""
    pipeline, competition = experiment.pipeline, experiment.competition
    plain = replace(without_plugins(pipeline), builders=competition.builders)
    if (plain.predictors, plain.builders) == (pipeline.predictors, pipeline.builders):
        return None
    ours = experiment.evaluation
    if experiment.options.without:
        # A dropped group may have taken its columns out of the data too.
        whole = competition.split(folder, replace(experiment.options, without=()))
        experiment = replace(experiment, split=whole)
    theirs = experiment.evaluate(plain)
    return Verdict(out_of_fold_gain(ours, theirs), theirs.estimate().value, ours.estimate().value)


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


def without_plugins(pipeline: Pipeline) -> Pipeline:
    own = [name for name in pipeline.predictors if name not in pipeline.plugged_predictors]
    builders = {g: b for g, b in pipeline.builders.items() if g not in pipeline.plugged_builders}
    plain = pipeline.only(own or [pipeline.kind.baseline])
    return replace(plain, builders=builders, plugged_predictors={}, plugged_builders={})
