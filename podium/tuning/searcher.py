"""Searches the predictors' settings, and then the stacker's on top of the best of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from podium.options import Options
from podium.store.digests import digest
from podium.tuning.holdouts import Holdouts
from podium.tuning.search import Budget, Judge, Search, open_study, run_searches
from solution.pipeline import Pipeline
from solution.settings import Value, Variant, allowed_values, search_space

STACKER_SHARE = 0.25


@dataclass(frozen=True)
class Searcher:
    """Each search tries the defaults first, and then the `earlier` pipeline's settings.

    `inputs` are the digests of the competition's files.
    """

    holdouts: Holdouts
    earlier: Pipeline
    storage: Any
    options: Options
    inputs: list[str]

    def run(self, budget: Budget) -> list[Search]:
        holdouts, pipeline = self.holdouts, self.holdouts.pipeline
        searches = [self._open(n) for n, m in pipeline.predictors.items() if search_space(m)]
        tunes_stacker = bool(search_space(pipeline.stacker))
        if searches:
            own, budget = budget.split(STACKER_SHARE if tunes_stacker else 0)
            batch = holdouts.runner.workers.slots
            self._search(searches, holdouts.shares(), holdouts.judge_predictors, own, batch)
        if tunes_stacker and budget.left(0):
            best = pipeline.configured({search.name: search.best()[0] for search in searches})
            fitted = best.fit(holdouts.search.train, holdouts.splitter, holdouts.runner)
            last = self._open(pipeline.stacker_name, _naming(best), best.plugged_predictors)
            judge = partial(holdouts.judge_stackers, fitted)
            self._search([last], {last.name: 1}, judge, budget, batch=1)
            searches.append(last)
        return searches

    def _open(self, name: str, *beneath: object) -> Search:
        """Trials are comparable only under the same conditions, so those name the study."""
        pipeline, seed = self.holdouts.pipeline, self.options.seed
        model = pipeline.models[name]
        groups = list(pipeline.context(name).builders)
        features = (groups, pipeline.sources(name), self.options.profile_totals)
        title = f"{name}-{digest([repr(model), features, seed, beneath])[:12]}"
        study = open_study(self.storage, title, digest(self.inputs)[:12])
        return Search(study, name, [model, self.earlier.models[name]], seed)

    def _search(
        self,
        searches: Sequence[Search],
        shares: Mapping[str, float],
        judge: Judge,
        budget: Budget,
        batch: int,
    ) -> None:
        bars, metric = self.holdouts.runner.bars, self.holdouts.pipeline.metric
        bar = bars.add_task("Tuning", total=None if math.isinf(budget.trials) else budget.trials)

        def show() -> None:
            gains = {s.name: gain for s in searches if (gain := s.best()[1]) is not None}
            if gains:
                name = max(gains, key=gains.__getitem__)
                text = f"Tuning: best {metric.name} {metric.gain(gains[name]):.4f} ({name})"
                bars.update(bar, description=text, completed=sum(len(s.finished) for s in searches))

        show()
        run_searches(searches, shares, judge, budget, batch, show)


def _naming(pipeline: Pipeline) -> dict[str, dict[str, Value]]:
    """The settings that name a study. A search always runs a model's usual variant."""
    return {
        name: {
            setting: getattr(model, setting)
            for setting, values in allowed_values(model).items()
            if not isinstance(values, Variant)
        }
        for name, model in pipeline.models.items()
    }
