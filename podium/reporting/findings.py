"""The fits that every part of the report reads."""

from dataclasses import dataclass, replace
from functools import cached_property

from features.arrays import Floats
from podium.contest import Contest
from podium.leaderboard import outcomes
from podium.pipeline import Gathered, Outcome, gather, stack
from podium.plan import STACK, Plan
from podium.tasks.task import Competition
from validation.cases import Cases


@dataclass(frozen=True)
class Findings:
    """Decisions, truth and cases are those of the graded rows."""

    contest: Contest
    gathered: Gathered

    @property
    def plan(self) -> Plan:
        return self.contest.plan

    @property
    def competition(self) -> Competition:
        return self.contest.competition

    @property
    def truth(self) -> Floats:
        return self.competition.truth

    @property
    def cases(self) -> Cases:
        return self.competition.graded.cases

    @cached_property
    def results(self) -> dict[str, Outcome]:
        return outcomes(self.contest, self.gathered)

    @property
    def decisions(self) -> Floats:
        return self.results[STACK].decisions("graded")

    @cached_property
    def baseline(self) -> Floats:
        """The decisions of the task's baseline, which is fitted here if it is not in the stack."""
        task, runner = self.plan.task, self.contest.runner
        if task.baseline in self.results:
            return self.results[task.baseline].decisions("graded")
        predictors = {task.baseline: task.predictors[task.baseline]}
        lineup = replace(self.plan.lineup, predictors=predictors, stacker=task.alone)
        plan = replace(self.plan, lineup=lineup)
        return stack(plan, gather(plan, self.competition, runner), runner).decisions("graded")

    @property
    def rivals(self) -> dict[str, Floats]:
        """The stack's decisions and the baseline's, by their names in a legend."""
        return {STACK: self.decisions, f"baseline ({self.plan.task.baseline})": self.baseline}
