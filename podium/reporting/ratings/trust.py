"""What the score owes to profile totals, what was withheld, and who has no profile."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from features.columns import AVERAGE_STARS, BUSINESS, BUSINESS_ID, REVIEW_COUNT, USER, USER_ID
from features.data import RatingData
from podium.reporting.content import Block, Dots, Note, Omitted, Table
from podium.reporting.findings import Findings
from podium.reporting.wording import axis_of, change, name_of, noise, signed
from solution.predictor import SCORE
from solution.settings import configure
from validation.intervals import paired_gain

PROBE = "bayes"  # It uses the totals inside itself, so dropping features would not measure them.
EXAMPLES = 3
SIDES = {USER: ("users", USER_ID), BUSINESS: ("businesses", BUSINESS_ID)}


def totals(findings: Findings, data: RatingData) -> Iterator[Block]:
    subject = "What the score owes to profile totals"
    if "totals" not in findings.plan.lineup.builders or not _has_totals(data):
        yield Omitted(subject, "this run uses none")
        return
    plan, contest, rows = findings.plan, findings.contest, findings.competition.graded.rows
    model = configure(plan.task.predictors[PROBE], plan.task.presets["fast"].settings[PROBE])
    fit = plan.lineup.fit_of(PROBE, model, None)
    blanked = replace(data, sides=data.sides.without_totals())
    outputs = contest.runner([(fit, data), (fit, blanked)])
    knowing, blind = (output.columns[SCORE][rows] for output in outputs)
    gain = paired_gain(plan.metric, findings.truth, knowing, blind, findings.cases)
    scores = {
        f"{PROBE} with totals": contest.estimate(knowing),
        f"{PROBE} without": contest.estimate(blind),
        f"baseline ({plan.task.baseline})": contest.estimate(findings.baseline),
    }
    best, *_, baseline = (score.value for score in scores.values())
    lead, size = plan.metric.gain(best, over=baseline), noise(gain)
    if gain.low > 0 and gain.value <= lead:
        size = f"{gain.value / lead:.0%} of its lead over the baseline"
    yield Dots(
        title=f"Profile totals make {PROBE}'s {name_of(plan.metric)} {change(gain)}: {size}",
        x_label=axis_of(plan.metric),
        y_label="Model",
        labels=list(scores),
        values=[score.value for score in scores.values()],
        intervals=[(score.low, score.high) for score in scores.values()],
        style=".4f",
        caption="Profile averages and counts include the hidden ratings, so this gain would not "
        f"carry over to future ratings. Method: {PROBE} alone, set as in the fast preset, fitted "
        f"with the totals and with them blanked. The gain and its paired 95% interval: "
        f"{signed(gain)}. For the whole stack, run again with --no-profile-totals.",
    )


def withheld(data: RatingData) -> Iterator[Block]:
    yield Note(
        "Withheld as future information",
        "Users' average_stars and review_count; businesses' stars and review_count; the held-out "
        "reviews' stars, text and votes; and each user's tips from their held-out day on. Other "
        "profile fields, check-ins and other users' later reviews are used."
        if data.dated
        else "Nothing: this task's rows are not split by time.",
    )


def unmatched(findings: Findings, data: RatingData) -> Iterator[Block]:
    tested, rows, absent = findings.competition.test.ids, [], []
    for side, (who, column) in SIDES.items():
        profiles = data.profiles(side)
        lacking = profiles.filter(~pl.col("has_profile"))[column]
        touched = tested[column].is_in(lacking.implode()).sum()
        examples = ", ".join(lacking.head(EXAMPLES))
        rows.append(
            [who.capitalize(), f"{len(profiles):,}", f"{len(lacking):,}", f"{touched:,}", examples]
        )
        absent.append(len(lacking))
    if not any(absent):
        yield Note("Ids without a profile", "None: every user and business has one.")
        return
    yield Table(
        "No profile was found for {:,} user ids and {:,} business ids".format(*absent),
        ["Ids of", "In all", "Without a profile", "Their test rows", "For example"],
        rows,
    )


def _has_totals(data: RatingData) -> bool:
    return any(
        data.profiles(side)[name].count()
        for side in SIDES
        for name in (AVERAGE_STARS, REVIEW_COUNT)
    )
