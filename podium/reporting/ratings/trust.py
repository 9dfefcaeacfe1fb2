"""What the score owes to profile totals, what was withheld, and who has no profile."""

from collections.abc import Iterator
from dataclasses import replace

from features.columns import PAIR
from features.dataset import Dataset
from features.yelp.fields import TOTALS
from features.yelp.sides import YelpSides
from features.yelp.totals import uses_totals
from podium.display.phrases import change, noise, span
from podium.reporting.content import Block, Dots, Note, Omitted, Table
from podium.reporting.findings import Findings
from podium.reporting.ratings.bands import plural
from podium.reporting.wording import axis_of, ends, name_of
from solution.predictor import SCORE
from validation.intervals import paired_gain

PROBE = "bayes"  # It uses the totals inside itself, so dropping features would not measure them.
EXAMPLES = 3


def totals(findings: Findings, data: Dataset) -> Iterator[Block]:
    pipeline, metric = findings.pipeline, findings.pipeline.metric
    if not uses_totals(data, pipeline.builders):
        yield Omitted("What the score owes to profile totals", "this run uses none")
        return
    split, cases = findings.split, findings.cases
    probe = replace(pipeline, predictors={}).only([PROBE])
    probe = probe.configured(pipeline.kind.presets["fast"].sized(data))
    others = {group: builder for group, builder in probe.builders.items() if group != TOTALS}
    probes = {f"{PROBE} with totals": probe, f"{PROBE} without": replace(probe, builders=others)}
    jobs = {label: each.job(PROBE, data) for label, each in probes.items()}
    outputs = findings.experiment.runner.run(jobs)
    predictions = {label: outputs[label].columns[SCORE][split.validation.rows] for label in jobs}
    knowing, blind = predictions.values()
    gain = paired_gain(metric, split.truth, knowing, blind, cases)
    predictions[f"baseline ({pipeline.kind.baseline})"] = findings.baseline.decisions
    scores = {
        label: split.resampler.estimate(metric, metric.tally(split.truth, values, cases))
        for label, values in predictions.items()
    }
    best, *_, baseline = (score.value for score in scores.values())
    lead, size = metric.gain(best, over=baseline), noise(gain)
    if gain.excludes_zero and 0 < gain.value <= lead:
        size = f"{gain.value / lead:.0%} of its lead over the baseline"
    yield Dots(
        title=f"Profile totals make {PROBE}'s {name_of(metric)} {change(gain.value)}: {size}",
        x_label=axis_of(metric),
        y_label="Model",
        labels=list(scores),
        values=[score.value for score in scores.values()],
        intervals=[ends(score) for score in scores.values()],
        style=".4f",
        caption="Profile averages and counts include the hidden ratings, so this gain would not "
        f"carry over to future ratings. Method: {PROBE} alone, set as in the fast preset, fitted "
        f"with the totals and without. The change has a paired {span(gain)}. "
        "For the whole stack, run again with --no-profile-totals.",
    )


def withheld(findings: Findings, data: Dataset) -> Block:
    text = "Nothing: this task's rows are not split by time."
    if findings.split.splitter.name == "latest":
        text = "The held-out rows' ratings. The side tables are used as they stand."
    if data.dated and isinstance(data.sides, YelpSides):
        text = (
            "Users' average_stars and review_count; businesses' stars and review_count; the "
            "held-out reviews' stars, text and votes; and each user's tips from their held-out day "
            "on. Other profile fields and check-ins are used."
        )
    return Note("Withheld as future information", text)


def unmatched(findings: Findings, data: Dataset) -> Block:
    subject = "Ids without a profile"
    if not any(data.sides.have_profiles(side).any() for side in PAIR):
        return Omitted(subject, f"no table describes these users or {data.sides.nouns.items}")
    split, nouns, rows, absent = findings.split, data.sides.nouns, [], []
    tested = split.final.unlabelled[split.test.rows]
    for side in PAIR:
        profiled = data.sides.have_profiles(side)
        lacking = data.sides.ids[side].ids.filter(~profiled)
        touched = (~profiled).gather(tested[side]).sum()
        counts = (f"{count:,}" for count in (len(profiled), len(lacking), touched))
        rows.append([plural(data, side).capitalize(), *counts, ", ".join(lacking.head(EXAMPLES))])
        absent.append(len(lacking))
    if not any(absent):
        return Note(subject, f"None: every user and {nouns.item} has one.")
    return Table(
        f"No profile was found for {absent[0]:,} user ids and {absent[1]:,} {nouns.item} ids",
        ["Ids of", "In all", "Without a profile", "Their test rows", "For example"],
        rows,
    )
