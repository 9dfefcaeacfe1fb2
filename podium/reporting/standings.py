"""The leaderboard: each predictor and the stack, and what each is worth to the stack."""

from collections.abc import Iterator

from podium.display.phrases import comparison, noise
from podium.experiments.evaluation import learns_more
from podium.experiments.leaderboard import Entry, rank
from podium.reporting.ablation import ablate
from podium.reporting.content import Block, Dots, Omitted, Table
from podium.reporting.findings import Findings
from podium.reporting.wording import axis_of, ends, name_of, opening

REFITTING = (
    "Each score counts what its model will gain by training on the scored rows too, and the "
    "differences do not. "
)


def standings(findings: Findings) -> Iterator[Block]:
    metric = findings.pipeline.metric
    entries = rank(findings.contenders)
    yield Dots(
        title=_lead(entries[1]),
        x_label=axis_of(metric),
        y_label="Model",
        labels=[entry.name for entry in entries],
        values=[entry.score.value for entry in entries],
        intervals=[ends(entry.score) for entry in entries],
        style=".4f",
        caption="Lines are 95% intervals of the test score. They share most of their noise, so "
        "judge a difference by the paired interval in the table."
        if entries[0].score.interval
        else "The scored rows are too few, or too unlike the test's, to give an interval.",
    )
    yield _losses(findings)
    heaviest = max(entries, key=lambda entry: entry.weight or 0)
    yield Table(
        f"The stack gives {heaviest.name} {heaviest.weight:.0%} of its weight",
        ["Model", opening(name_of(metric)), "Against the stack", "Weight", "Seconds"],
        [
            [
                entry.name,
                str(entry.score),
                comparison(entry.behind.negated()) if entry.behind else "",
                "" if entry.weight is None else f"{entry.weight:.0%}",
                f"{entry.seconds:.1f}",
            ]
            for entry in entries
        ],
        f"In brackets, 95% intervals. {REFITTING * learns_more(findings.split)}Seconds add up "
        "every fold's fit, as timed when it ran; the stack's include its predictors'.",
    )


def _lead(best: Entry) -> str:
    assert best.behind is not None, "only the stack is behind nothing"
    if not round(best.behind.value, 4):
        return f"The stack ties with the best single predictor, {best.name}"
    verb = "trails" if best.behind.value < 0 else "leads"
    return (
        f"The stack {verb} the best single predictor, {best.name}, by "
        f"{abs(best.behind.value):.4f}: {noise(best.behind)}"
    )


def _losses(findings: Findings) -> Block:
    subject, pipeline = "What the stack loses without each predictor", findings.pipeline
    if len(pipeline.predictors) == 1:
        return Omitted(subject, "it has only one")
    if not (ablation := ablate(findings)):
        return Omitted(subject, "there are too few out-of-fold rows to split")
    losses = dict(sorted(ablation.losses.items(), key=lambda item: -item[1].value))
    name, most = next(iter(losses.items()))
    return Dots(
        title=f"The stack loses most without {name}, {most.value:.4f}: {noise(most)}"
        if round(most.value, 4) > 0
        else "Leaving out any one predictor costs the stack nothing",
        x_label=f"How much worse {name_of(pipeline.metric)} gets",
        y_label="Left out",
        labels=list(losses),
        values=[loss.value for loss in losses.values()],
        intervals=[ends(loss) for loss in losses.values()],
        mark=0,
        style="+z.4f",
        caption=f"The {pipeline.stacker_name} stacker, set as in the fast preset, was refitted "
        "with every predictor and without each on "
        f"{ablation.learnt_rows:,} out-of-fold training rows, "
        f"and scored on {ablation.scored_rows:,} others. Lines are paired 95% intervals; they "
        "leave out the noise of refitting.",
    )
