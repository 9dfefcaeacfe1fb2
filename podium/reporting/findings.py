"""The fits that every part of the report reads."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from features.arrays import Floats
from podium.competitions.competition import Split
from podium.experiments.configuration import STACK
from podium.experiments.evaluation import Evaluation
from podium.experiments.experiment import Experiment
from podium.experiments.leaderboard import contenders
from podium.experiments.leaks import suspected_leak
from solution.pipeline import Pipeline
from validation.cases import Cases


@dataclass(frozen=True)
class Findings:
    """Decisions, truth and cases are those of the validation rows."""

    experiment: Experiment
    stack: Evaluation
    folder: Path

    @property
    def pipeline(self) -> Pipeline:
        return self.experiment.pipeline

    @property
    def split(self) -> Split:
        return self.experiment.split

    @property
    def truth(self) -> Floats:
        return self.split.truth

    @property
    def cases(self) -> Cases:
        return self.stack.cases

    @property
    def decisions(self) -> Floats:
        return self.stack.decisions

    @cached_property
    def contenders(self) -> dict[str, Evaluation]:
        return contenders(self.stack)

    @cached_property
    def baseline(self) -> Evaluation:
        """Fitted here only if it is not in the stack."""
        name = self.pipeline.kind.baseline
        return self.contenders.get(name) or self.experiment.evaluate(self.pipeline.alone(name))

    @property
    def rivals(self) -> dict[str, Floats]:
        """The stack's decisions and the baseline's, by their names in a legend."""
        baseline = f"baseline ({self.pipeline.kind.baseline})"
        return {STACK: self.decisions, baseline: self.baseline.decisions}

    @cached_property
    def notes(self) -> list[str]:
        leak = suspected_leak(self.experiment)
        return [
            *([f"Do not trust these scores, because {leak}"] if leak else []),
            *self.experiment.notes,
        ]
