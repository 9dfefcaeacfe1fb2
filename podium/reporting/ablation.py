"""What the stack loses without each predictor. People choose by this, so it uses training rows."""

from dataclasses import dataclass

from features.arrays import Floats, Integers
from podium.reporting.findings import Findings
from validation.intervals import Estimate, paired_gain
from validation.sampling import random_rows

# Rows for all the refits together, so that more predictors take no longer.
ROW_BUDGET = 60_000
MOST_SCORED_ROWS = 20_000
# A stacker that needs more than the mean takes about so many times as long.
CLASSIFIER_COST = 3


@dataclass(frozen=True)
class Ablation:
    losses: dict[str, Estimate]
    learnt_rows: int
    scored_rows: int


def ablate(findings: Findings) -> Ablation | None:
    """Refit a light stacker with every predictor and without each. None: too few rows."""
    pipeline, fitted = findings.pipeline, findings.stack.fitted
    names, rows, seed = list(pipeline.predictors), fitted.out_of_fold, pipeline.seed
    if not (halves := findings.stack.learnt_and_compared):
        return None
    cost = 1 if pipeline.metric.best_guess == "mean" else CLASSIFIER_COST
    learnt = _sample(halves[0], ROW_BUDGET // (len(names) + 1) // cost, seed)
    scored = _sample(halves[1], MOST_SCORED_ROWS, seed)
    light = pipeline.configured(pipeline.kind.presets["fast"].settings)

    def decisions(kept: list[str]) -> Floats:
        return fitted.restacked(light.only(kept)).cross_checked(learnt, scored)

    whole, truth, cases = decisions(names), rows.truth[scored], rows.meta.cases.take(scored)
    losses = {
        name: paired_gain(
            pipeline.metric, truth, whole, decisions([n for n in names if n != name]), cases
        )
        for name in names
    }
    return Ablation(losses, len(learnt), len(scored))


def _sample(rows: Integers, most: int, seed: int) -> Integers:
    return rows[random_rows(len(rows), min(most / len(rows), 1), seed)]
