"""Each predictor and the stack side by side, and whether a change is more than noise."""

from dataclasses import dataclass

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
    plan, plain, parts = (
        contest.plan,
        contest.plan.plain(),
        gathered.comparable(contest.competition),
    )
    if plain is None or parts is None:
        return None
    ours, theirs = (
        stack(plan, evidence.parted(*parts), contest.runner).decisions("compared")
        for evidence in (gathered, gather(plain, contest.competition, contest.runner))
    )
    truth, cases = gathered.truth[parts[1]], gathered.validation.cases.take(parts[1])
    return paired_gain(plan.metric, truth, ours, theirs, cases)
