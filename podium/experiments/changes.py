"""What plug-ins and dropped groups are worth."""

from dataclasses import dataclass, replace
from pathlib import Path

from podium.experiments.evaluation import Evaluation
from podium.experiments.experiment import Experiment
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
    plain = replace(pipeline.unplugged(pipeline.plugged), builders=competition.builders)
    if (plain.predictors, plain.builders) == (pipeline.predictors, pipeline.builders):
        return None
    ours = experiment.evaluation
    if experiment.options.without:
        # A dropped group may have taken its columns out of the data too.
        whole = competition.split(folder, replace(experiment.options, without=()))
        experiment = replace(experiment, split=whole)
    theirs = experiment.evaluate(plain)
    return Verdict(out_of_fold_gain(ours, theirs), theirs.estimate().value, ours.estimate().value)


def gains_by_name(experiment: Experiment) -> dict[str, Estimate]:
    """What each of the plug-ins' groups and predictors adds to all the rest."""
    ours, pipeline, gains = experiment.evaluation, experiment.pipeline, {}
    for name in pipeline.plugged:
        rest = pipeline.unplugged([name])
        is_used = name in pipeline.plugged_builders and any(map(rest.sees_plugins, rest.predictors))
        # In top-k, a retriever also has a say in the candidates.
        is_fitted = rest.predictors.keys() <= pipeline.predictors.keys() and not (
            is_used or (pipeline.kind.shortlist and name in pipeline.predictors)
        )
        theirs = ours.restacked(rest) if is_fitted else experiment.evaluate(rest)
        if gain := out_of_fold_gain(ours, theirs):
            gains[name] = gain
    return gains


def out_of_fold_gain(ours: Evaluation, theirs: Evaluation) -> Estimate | None:
    """On out-of-fold rows that neither stacker learnt from. None: there are too few to split."""
    if not (halves := ours.learnt_and_compared):
        return None
    (learnt, compared), rows = halves, ours.fitted.out_of_fold
    first, second = (each.fitted.cross_checked(learnt, compared) for each in (ours, theirs))
    return paired_gain(
        ours.metric, rows.truth[compared], first, second, rows.meta.cases.take(compared)
    )
