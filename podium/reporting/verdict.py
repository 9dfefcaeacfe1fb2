"""The verdict: the score to expect, and how far it is ahead of the baseline."""

from collections.abc import Iterator

from podium.reporting.content import Block, Headline, Note
from podium.reporting.findings import Findings
from podium.reporting.wording import change, name_of, noise, opening
from validation.answers import metrics_for
from validation.intervals import paired_gain


def verdict(findings: Findings) -> Iterator[Block]:
    metric, contest = findings.plan.metric, findings.contest
    estimate = contest.estimate(findings.decisions)
    yield Headline(
        f"Estimated {name_of(metric)}",
        f"{estimate.value:.4f}",
        f"95% interval {estimate.low:.4f} to {estimate.high:.4f}",
    )
    gain = paired_gain(
        metric, findings.truth, findings.decisions, findings.baseline, findings.cases
    )
    yield Headline(
        f"Against the baseline ({findings.plan.task.baseline})",
        change(gain),
        f"{opening(noise(gain))}: 95% interval of the gain {gain.low:+z.4f} to {gain.high:+z.4f}",
    )
    others = [
        f"{name_of(other)} {contest.estimate(findings.decisions, other)}"
        for other in metrics_for(findings.truth, findings.cases)
        if other != metric
    ]
    yield Note(
        "Basis", f"Scores come from {findings.competition.basis}. Their answers chose nothing."
    )
    yield Note("Other metrics", f"{opening('; '.join(others))}.")
    if contest.notes:
        yield Note("Notes", " ".join(contest.notes))
