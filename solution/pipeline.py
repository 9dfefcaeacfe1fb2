"""The one path from data to decisions: fit the predictors out of fold, stack, decide."""

import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from features.arrays import Columns, Floats, Integers
from features.builders.assemble import Builder, pair_features
from features.columns import ITEM
from features.dataset import Data, Dataset
from features.errors import InputError
from solution.batches import in_batches
from solution.ensemble import Ensemble, OutOfFold
from solution.fits import Fit, Job, Output, Runner
from solution.kind import ALONE, Kind
from solution.predictor import SCORE, Context, Predict, Predictor, UsesFeatures
from solution.settings import Value, configure, settings_of
from solution.stacking import CANDIDATES, FEATURES, MetaFeatures, Stack, Stacker, concatenate
from validation.cases import Cases
from validation.metrics import Metric
from validation.splitters.splitter import Fold, Splitter

# A test of fewer may be all of strangers, for whom a predictor rightly has no answer.
FEW_QUERIES = 200


@dataclass(frozen=True)
class FeatureTable(UsesFeatures):
    """Stands in line with the predictors, so that features are cross-fitted and cached alike."""

    def fit(self, data: Dataset, context: Context) -> Predict:
        return lambda pairs: pair_features(context.builders, data, pairs)


@dataclass(frozen=True)
class Pipeline:
    """Predictors and features, and a stacker that learns from so many `folds` of them.

    `plugged_predictors` and `plugged_builders` map the names from plug-ins to their digests.
    """

    kind: Kind
    metric: Metric
    predictors: Mapping[str, Predictor]
    builders: Mapping[str, Builder]
    stacker_name: str
    stacker: Stacker
    folds: int = 1
    seed: int = 0
    plugged_predictors: Mapping[str, str] = field(default_factory=dict)
    plugged_builders: Mapping[str, str] = field(default_factory=dict)

    def fit(
        self,
        data: Data,
        splitter: Splitter,
        runner: Runner,
        refit_on: Data | None = None,
        validation_rows: int = 0,
    ) -> "FittedPipeline":
        """Fit the predictors on each fold and on all of `data`, and the stacker on the folds.

        With `refit_on`, they are fitted on that too. The first fold's also answer so many of the
        unlabelled `validation_rows`, which shows what more data is worth.
        """
        folds = splitter.folds(data, self.folds, self.seed)
        wanted: dict[Data, int | None] = dict.fromkeys([refit_on or data, data])
        wanted |= {fold.train: len(fold.rows) for fold in folds}
        wanted[folds[0].train] = len(folds[0].rows) + validation_rows
        # Model by model, so that the slow first ones run side by side and the quick ones fill in.
        outputs = runner.run(
            {(name, on): self.job(name, on, wanted[on]) for name in self.members for on in wanted}
        )
        fits = {
            on: Ensemble(on, {name: outputs[name, on] for name in self.members}) for on in wanted
        }
        out_of_fold = self.cross_val_predict(data, splitter, {f: fits[f.train] for f in folds})
        seconds = {name: sum(outputs[name, on].seconds for on in wanted) for name in self.members}
        first = replace(fits[folds[0].train], skipped=len(folds[0].rows))
        return FittedPipeline(
            self, runner, out_of_fold, first, fits[data], fits[refit_on or data], seconds
        )

    def cross_val_predict(
        self, data: Data, splitter: Splitter, fits: Mapping[Fold[Any], Ensemble]
    ) -> OutOfFold:
        rows = np.concatenate([fold.rows for fold in fits])
        parts = [
            part
            for fold, ensemble in fits.items()
            for part in in_batches(
                partial(self._lined_up_rows, ensemble),
                np.arange(len(fold.rows)),
                self.kind.batch_rows,
            )
        ]
        columns = {name: concatenate([part[name] for part in parts]) for name in parts[0]}
        truth = self.kind.stacked([fold.truth for fold in fits])
        weights, groups = splitter.weights(data, rows), splitter.groups(data, rows)
        cases = self.kind.cases(data, data.queries(rows), truth)
        meta = self.meta_features(columns, replace(cases, weights=weights, groups=groups), data)
        return OutOfFold([fold.rows for fold in fits], meta, truth)

    def lined_up(
        self, answers: Mapping[str, Columns], data: Data, queries: Any
    ) -> Mapping[str, Columns]:
        """The members' answers, by name, in arrays of one shape."""
        if not self.kind.shortlist:
            return answers
        builders = self.builders if isinstance(self.stacker, UsesFeatures) else {}
        return self.kind.shortlist(
            {n: answers[n] for n in self.predictors}, builders, data, queries
        )

    def _lined_up_rows(self, ensemble: Ensemble, rows: Integers) -> Mapping[str, Columns]:
        return self.lined_up(ensemble.columns(rows), ensemble.data, ensemble.queries(rows))

    def meta_features(
        self, columns: Mapping[str, Columns], cases: Cases, data: Data
    ) -> MetaFeatures:
        predictions = {name: columns[name] for name in self.predictors if name in columns}
        candidates: Any = columns.get(CANDIDATES, {}).get(ITEM)
        return MetaFeatures(predictions, columns.get(FEATURES, {}), cases, data.scale, candidates)

    def decide(
        self,
        stack: Stack,
        answers: Mapping[str, Columns],
        data: Data,
        queries: Any,
        weights: Floats | None = None,
    ) -> Columns:
        """From the members' answers to these queries."""
        cases = self.kind.cases(data, queries, None).weighted(weights)
        meta = self.meta_features(self.lined_up(answers, data, queries), cases, data)
        return stack.decide(meta, self.metric)

    def fit_stacker(self, meta: MetaFeatures, truth: Floats, runner: Runner) -> Output:
        groups = tuple(f"{group}." for group in self.builders)
        features = {name: each for name, each in meta.features.items() if name.startswith(groups)}
        meta = replace(meta.only(self.predictors), features=features)

        def compute() -> Output:
            start = time.perf_counter()
            stack = self.stacker.fit(meta, truth, self.metric, self.seed)
            return Output({}, time.perf_counter() - start, stack)

        return runner.remember((self.stacker, self.metric.name, self.seed, meta, truth), compute)

    @property
    def members(self) -> dict[str, Predictor]:
        """All that is fitted on each fold."""
        has_table = isinstance(self.stacker, UsesFeatures) and not self.kind.shortlist
        return {**self.predictors, **({FEATURES: FeatureTable()} if has_table else {})}

    def job(self, name: str, data: Data, rows: int | None = None) -> Job:
        is_few = rows is None and data.unlabelled.shape[0] < FEW_QUERIES
        required = name in self.plugged_predictors and not is_few
        model, context, sources = self.members[name], self.context(name), self.sources(name)
        return Fit(name, model, context, rows, sources, self.kind.answer, required), data

    def fit_member(self, name: str, data: Data) -> Predict:
        """Here and now, with no cache."""
        return self.members[name].fit(data, self.context(name))

    def context(self, name: str) -> Context:
        """A model that cannot use a plug-in's features is not refitted when they change."""
        hidden = () if self.sees_plugins(name) else self.plugged_builders
        return Context(self.seed, {g: b for g, b in self.builders.items() if g not in hidden})

    def sources(self, name: str) -> tuple[str, ...]:
        groups = self.context(name).builders
        plugged = (digest for group, digest in self.plugged_builders.items() if group in groups)
        return self.plugged_predictors.get(name, ""), *plugged

    def sees_plugins(self, name: str) -> bool:
        model = {**self.members, self.stacker_name: self.stacker}[name]
        return name in self.plugged_predictors or isinstance(model, UsesFeatures)

    @property
    def models(self) -> dict[str, Any]:
        return {**self.predictors, self.stacker_name: self.stacker}

    @property
    def settings(self) -> dict[str, dict[str, Value]]:
        return {name: settings_of(model) for name, model in self.models.items()}

    def configured(self, settings: Mapping[str, Mapping[str, Value]]) -> Self:
        """With other settings. Those of models that are not in the pipeline are passed over."""
        models = {}
        for name, model in self.models.items():
            try:
                models[name] = configure(model, settings.get(name, {}))
            except InputError as error:
                raise InputError(f"[{name}] {error}") from error
        stacker = models.pop(self.stacker_name)
        return replace(self, predictors=models, stacker=stacker)

    def only(self, names: Iterable[str]) -> Self:
        """With these predictors: its own, or else the kind's."""
        known = {**self.kind.predictors, **self.predictors}
        return replace(self, predictors={name: known[name] for name in names})

    @property
    def plugged(self) -> list[str]:
        """The names from plug-ins that take part."""
        groups = (group for group in self.plugged_builders if group in self.builders)
        return [*groups, *(name for name in self.plugged_predictors if name in self.predictors)]

    def unplugged(self, names: Collection[str]) -> Self:
        """Less the plug-ins' groups and predictors of these names. The baseline fills a void."""

        def rest(named: Mapping[str, Any], plugged: Collection[str]) -> dict[str, Any]:
            return {n: each for n, each in named.items() if not (n in names and n in plugged)}

        return replace(
            self.only(rest(self.predictors, self.plugged_predictors) or [self.kind.baseline]),
            builders=rest(self.builders, self.plugged_builders),
            plugged_predictors=rest(self.plugged_predictors, names),
            plugged_builders=rest(self.plugged_builders, names),
        )

    def stacked_by(self, name: str) -> Self:
        return replace(self, stacker_name=name, stacker=self.kind.stackers[name])

    def alone(self, name: str) -> Self:
        """One predictor's scores, turned into decisions."""
        return self.only([name]).stacked_by(ALONE)


@dataclass(frozen=True, eq=False)
class FittedPipeline:
    """The members as fitted on the `first_fold`, as `trained` on all the data, and as `refitted`.

    `seconds` add up each member's fits.
    """

    pipeline: Pipeline
    runner: Runner
    out_of_fold: OutOfFold
    first_fold: Ensemble
    trained: Ensemble
    refitted: Ensemble
    seconds: dict[str, float]

    @cached_property
    def stacking(self) -> Output:
        return self.pipeline.fit_stacker(self.out_of_fold.meta, self.out_of_fold.truth, self.runner)

    @property
    def stack(self) -> Stack:
        return self.stacking.fitted

    def decide(self, ensemble: Ensemble, rows: Integers, weights: Floats | None = None) -> Columns:
        """For these unlabelled rows, which the members answered as they were fitted."""
        pipeline, stack = self.pipeline, self.stack

        def batch(places: Integers) -> Columns:
            columns, queries = ensemble.columns(rows[places]), ensemble.queries(rows[places])
            own = None if weights is None else weights[places]
            return pipeline.decide(stack, columns, ensemble.data, queries, own)

        return concatenate(in_batches(batch, np.arange(len(rows)), pipeline.kind.batch_rows))

    def fitted_on(self, data: Data) -> Ensemble:
        """The members as fitted on other data, to be put under the same stack."""
        jobs = {name: self.pipeline.job(name, data) for name in self.pipeline.members}
        return Ensemble(data, self.runner.run(jobs))

    def restacked(self, pipeline: Pipeline) -> Self:
        """The same fits under another stacker, or with fewer predictors or feature groups."""
        return replace(self, pipeline=pipeline)

    def cross_checked(self, learnt: Integers, compared: Integers) -> Floats:
        """Decisions on some out-of-fold rows, by a stacker that learnt from others."""
        pipeline, meta, truth = self.pipeline, self.out_of_fold.meta, self.out_of_fold.truth
        stack = pipeline.fit_stacker(meta.take(learnt), truth[learnt], self.runner).fitted
        return stack.decide(meta.only(pipeline.predictors).take(compared), pipeline.metric)[SCORE]
