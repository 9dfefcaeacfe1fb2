"""What the stack loses without each predictor. People choose by this, so it uses training rows."""

from dataclasses import dataclass

from features.arrays import Floats, Integers
from podium.pipeline import stack
from podium.reporting.findings import Findings
from solution.ratings.decisions import needs_chances
from validation.intervals import Estimate, paired_gain
from validation.splits import random_rows

# Rows for all the refits together, so that more predictors take no longer.
ROW_BUDGET = 60_000
MOST_SCORED_ROWS = 20_000
CLASSIFIER_COST = 3


@dataclass(frozen=True)
class Ablation:
    losses: dict[str, Estimate]
    learnt_rows: int
    scored_rows: int


def ablate(findings: Findings) -> Ablation | None:
    """Refit a light stacker with every predictor and without each. None: too few rows."""
    plan, gathered = findings.plan, findings.gathered
    names = list(plan.lineup.predictors)
    if (parts := gathered.comparable(findings.competition)) is None:
        return None
    most = ROW_BUDGET // (len(names) + 1) // (CLASSIFIER_COST if needs_chances(plan.metric) else 1)
    learnt = _sample(parts[0], most, plan.lineup.seed)
    asked = _sample(parts[1], MOST_SCORED_ROWS, plan.lineup.seed)
    parted = gathered.parted(learnt, asked)
    scored = parted.asked["compared"]
    light = plan.configured(plan.task.presets["fast"].settings)

    def decisions(kept: list[str]) -> Floats:
        return stack(light, parted.only(kept), findings.contest.runner).decisions("compared")

    whole, truth = decisions(names), gathered.truth[asked]
    losses = {
        name: paired_gain(
            plan.metric, truth, whole, decisions([n for n in names if n != name]), scored.cases
        )
        for name in names
    }
    return Ablation(losses, len(learnt), len(asked))


def _sample(rows: Integers, most: int, seed: int) -> Integers:
    return rows[random_rows(len(rows), min(most / len(rows), 1), seed)]
