"""Searches the predictors' settings, and then the stacker's on top of the best of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from podium.options import Options
from podium.pipeline import gather_holdout
from podium.plan import Plan
from podium.store.digests import digest
from podium.tuning.holdouts import Holdouts
from solution.search import Budget, Judge, Search, run_searches
from solution.settings import search_space

STACKER_SHARE = 0.25


@dataclass(frozen=True)
class Searcher:
    """Each search tries the defaults first, and then the `earlier` plan's settings."""

    holdouts: Holdouts
    earlier: Plan
    storage: Any
    options: Options

    def run(self, budget: Budget) -> list[Search]:
        holdouts, plan = self.holdouts, self.holdouts.plan
        searches = [self._open(n) for n, m in plan.lineup.predictors.items() if search_space(m)]
        tunes_stacker = bool(search_space(plan.lineup.stacker))
        if searches:
            own, budget = budget.split(STACKER_SHARE if tunes_stacker else 0)
            batch = holdouts.runner.workers.slots
            self._search(searches, holdouts.shares(), holdouts.judge_predictors, own, batch)
        if tunes_stacker and budget.left(0):
            best = plan.configured({search.name: search.best()[0] for search in searches})
            gathered = gather_holdout(best, holdouts.competition, holdouts.runner, holdouts.search)
            last = self._open(plan.stacker_name, best.settings, best.lineup.plugged_predictors)
            judge = partial(holdouts.judge_stackers, gathered)
            self._search([last], {last.name: 1}, judge, budget, batch=1)
            searches.append(last)
        return searches

    def _open(self, name: str, *inputs: object) -> Search:
        """Trials are comparable only under the same conditions, so those name the study."""
        plan, seed = self.holdouts.plan, self.options.seed
        model = plan.models[name]
        fit = plan.lineup.fit_of(name, model, None)
        features = (list(fit.context.builders), fit.sources, self.options.profile_totals)
        title = f"{name}-{digest([repr(model), features, seed, inputs])[:12]}"
        return Search(self.storage, title, name, [model, self.earlier.models[name]], seed)

    def _search(
        self,
        searches: Sequence[Search],
        shares: Mapping[str, float],
        judge: Judge,
        budget: Budget,
        batch: int,
    ) -> None:
        bars, metric = self.holdouts.runner.bars, self.holdouts.plan.metric
        bar = bars.add_task("Tuning", total=None if math.isinf(budget.trials) else budget.trials)

        def show() -> None:
            gains = {s.name: gain for s in searches if (gain := s.best()[1]) is not None}
            if gains:
                name = max(gains, key=gains.__getitem__)
                text = f"Tuning: best {metric.name} {metric.gain(gains[name]):.4f} ({name})"
                bars.update(bar, description=text, completed=sum(len(s.finished) for s in searches))

        show()
        run_searches(searches, shares, judge, budget, batch, show)
