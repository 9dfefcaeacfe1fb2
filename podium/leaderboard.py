"""Each predictor and the stack side by side, and whether a change is more than noise."""

from dataclasses import dataclass, replace

import numpy as np

from podium.contest import Contest
from podium.pipeline import Gathered, Outcome, gather, stack
from podium.plan import STACK
from validation.intervals import Estimate, paired_gain


@dataclass(frozen=True)
class Entry:
    """`behind` is how far the stack is ahead of this predictor, on the same rows."""

    name: str
    score: Estimate
    behind: Estimate | None
    weight: float | None
    seconds: float


def outcomes(contest: Contest, gathered: Gathered) -> dict[str, Outcome]:
    """The decisions of the stack, and of each predictor on its own."""
    plan, runner = contest.plan, contest.runner
    alone = {
        name: stack(plan, gathered.only([name]), runner, plan.task.alone)
        for name in plan.lineup.predictors
    }
    return {STACK: stack(plan, gathered, runner), **alone}


def rank(contest: Contest, gathered: Gathered, results: dict[str, Outcome]) -> list[Entry]:
    """Entries on the graded rows: the stack, then the predictors from the best down."""
    metric, competition, stacked = contest.plan.metric, contest.competition, results[STACK]
    best = stacked.decisions("graded")
    total = sum(gathered.seconds.values()) + stacked.seconds
    entries = []
    for name in contest.plan.lineup.predictors:
        own = results[name].decisions("graded")
        behind = paired_gain(metric, competition.truth, best, own, competition.graded.cases)
        weight, seconds = stacked.weights.get(name), gathered.seconds[name]
        entries.append(Entry(name, contest.estimate(own), behind, weight, seconds))
    entries.sort(key=lambda entry: -metric.gain(entry.score.value))
    return [Entry(STACK, contest.estimate(best), None, None, total), *entries]


def gain_over_plain(contest: Contest, gathered: Gathered) -> Estimate | None:
    """What plug-ins and dropped groups gain. People choose by this, so it uses training rows."""
    if (plain := contest.plan.plain()) is None:
        return None
    compared = np.isin(np.concatenate(gathered.folds), contest.competition.comparison_rows())
    if compared.all() or not compared.any():
        return None

    def decisions(evidence: Gathered) -> Outcome:
        rows = evidence.validation
        parted = replace(
            evidence,
            validation=rows.take(~compared),
            truth=evidence.truth[~compared],
            asked={"compared": rows.take(compared)},
        )
        return stack(contest.plan, parted, contest.runner)

    ours, theirs = (
        decisions(evidence).decisions("compared")
        for evidence in (gathered, gather(plain, contest.competition, contest.runner))
    )
    cases = gathered.validation.cases.take(compared)
    return paired_gain(contest.plan.metric, gathered.truth[compared], ours, theirs, cases)
