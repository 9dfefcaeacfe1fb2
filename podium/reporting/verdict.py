"""The verdict: the score to expect, and how far it is ahead of the baseline."""

from collections.abc import Iterator

from podium.display.phrases import change, interval, noise, span
from podium.reporting.content import Block, Headline, Note
from podium.reporting.findings import Findings
from podium.reporting.wording import name_of, opening


def verdict(findings: Findings) -> Iterator[Block]:
    metric, stack = findings.pipeline.metric, findings.stack
    estimate, gain = stack.estimate(), stack.gain_over(findings.baseline)
    yield Headline(
        f"Estimated {name_of(metric)}",
        f"{estimate.value:.4f}",
        opening(interval(estimate.interval)),
    )
    yield Headline(
        f"Against the baseline ({findings.pipeline.kind.baseline})",
        change(gain.value),
        f"{opening(noise(gain))}: {span(gain)}",
    )
    others = [
        f"{name_of(other)} {stack.estimate(other)}"
        for other in findings.experiment.competition.metrics
        if other != metric
    ]
    yield Note("Basis", f"Scores come from {findings.split.basis}. Their answers chose nothing.")
    yield Note("Other metrics", f"{opening('; '.join(others))}.")
    if findings.notes:
        yield Note("Notes", "", findings.notes)
