"""The tables that `validate --export` writes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from features.arrays import Columns, Integers
from features.builders.assemble import build_features, pair_features
from features.builders.common import attach
from features.columns import DAY, ITEM, ITEM_ID, PAIR, RATING, TIME, USER
from podium.competitions.competition import named_ids
from podium.experiments.configuration import STACK
from podium.experiments.evaluation import Evaluation
from podium.experiments.experiment import Experiment
from podium.experiments.folds import ROW_ID, PlannedFit, PlannedFits
from solution.batches import threads_map
from solution.predictor import SCORE
from solution.top_k.retrieval import candidate_features
from solution.visits.tabular import pairs_of
from validation.ranking import hits
from validation.splitters.erased_columns import row_hashes
from validation.splitters.splitter import FOLDS

EXPORTS = (
    "training",
    "queries",
    "features",
    "splits",
    "truth",
    "out_of_fold",
    "predictions",
    "test",
)
FIT, FOLD = "fit", "fold"


def tables(
    experiment: Experiment, evaluations: dict[str, Evaluation]
) -> Iterator[tuple[str, pl.DataFrame]]:
    export = _BY_KIND[experiment.pipeline.kind.name](experiment, evaluations)
    return ((name, getattr(export, name)()) for name in EXPORTS)


class _Export:
    """Ratings. There is a method for each of EXPORTS."""

    def __init__(self, experiment: Experiment, evaluations: dict[str, Evaluation]) -> None:
        self.split, self.pipeline = experiment.split, experiment.pipeline
        self.evaluations = evaluations
        self.plan = PlannedFits.of(self.split, self.pipeline.seed)
        stack = evaluations[STACK]
        if self.pipeline.folds != FOLDS:
            stack = experiment.evaluate(replace(self.pipeline, folds=FOLDS))
        self._every_fold = stack.fitted.out_of_fold

    def training(self) -> pl.DataFrame:
        """The last fit learns from all that any does."""
        everything = self._identities(self.split.final)
        rows = self._known(self.split.final)
        for fit in self.plan:
            own = self._identities(fit.data).with_columns(pl.lit(True).alias(fit.name))
            rows = rows.with_columns(attach(everything, own, "hash", "nth")[fit.name].is_not_null())
        return rows

    def queries(self) -> pl.DataFrame:
        return pl.concat(
            _numbered(fit, self._asked(fit)).with_columns(pl.lit(fit.name).alias(FIT))
            for fit in self.plan
        )

    def features(self) -> pl.DataFrame:
        return pl.concat(threads_map(self._features, list(self.plan)), how="diagonal")

    def splits(self) -> pl.DataFrame:
        size = len(self.split.known_ids)
        # A row that no fold holds out is numbered after all the queries.
        ids, folds = self.plan.row_ids[-1] + 1 + np.arange(size), np.full(size, -1)
        for number, fit in enumerate(self.plan.folds):
            ids[fit.held_out], folds[fit.held_out] = fit.row_ids, number
        answers = pl.Series(self.split.names.rating, self.split.train.target)
        columns = [*self.split.known_ids, answers, pl.Series(FOLD, folds).replace(-1, None)]
        return pl.DataFrame([*columns, pl.Series(ROW_ID, ids)])

    def truth(self) -> pl.DataFrame:
        answers = pl.Series(self.split.names.rating, self.split.truth)
        return _numbered(self.plan.validation, self.split.validation.ids.with_columns(answers))

    def out_of_fold(self) -> pl.DataFrame:
        return self.splits()[self._every_fold.rows].hstack(
            pl.DataFrame(self._every_fold.meta.scores)
        )

    def predictions(self) -> pl.DataFrame:
        decided = {name: self._spelt(each.decisions) for name, each in self.evaluations.items()}
        return _numbered(self.plan.validation, self.split.validation.ids.with_columns(**decided))

    def test(self) -> pl.DataFrame:
        decided = {name: self._spelt(each.test[SCORE]) for name, each in self.evaluations.items()}
        return _numbered(self.plan.test, self.split.test.ids.with_columns(**decided))

    def _identities(self, data: Any) -> pl.DataFrame:
        hashes = self._hashes(data).to_frame("hash")
        return hashes.with_columns(nth=pl.int_range(pl.len()).over("hash"))

    def _hashes(self, data: Any) -> pl.Series:
        return data.known.select(c for c in (*PAIR, RATING, TIME) if c in data.known).hash_rows()

    def _known(self, data: Any) -> pl.DataFrame:
        rows = self._named(data.known)
        if RATING not in data.known:
            return rows
        return rows.with_columns(data.known[RATING].alias(self.split.names.rating))

    def _asked(self, fit: PlannedFit) -> pl.DataFrame:
        return self._named(fit.queries)

    def _named(self, rows: pl.DataFrame) -> pl.DataFrame:
        data: Any = self.split.final
        ids, name = named_ids(data, rows, self.split.names), self.split.names.time or TIME
        if TIME not in rows and DAY not in rows:
            return ids
        times = rows[TIME] if TIME in rows else rows[DAY].cast(pl.Date).cast(pl.Datetime("ms"))
        return ids.with_columns(times.alias(name))

    def _features(self, fit: PlannedFit) -> pl.DataFrame:
        return _numbered(fit, pair_features(self.pipeline.builders, fit.data, fit.queries))

    def _spelt(self, decisions: np.ndarray) -> pl.Series:
        return pl.Series(decisions)


class _Visits(_Export):
    """A row is a user, and holds arrays."""

    def _hashes(self, data: Any) -> pl.Series:
        return row_hashes(data)

    def _known(self, data: Any) -> pl.DataFrame:
        parts = {"visible": data.visible.astype(np.int8).toarray(), "visits": data.target}
        return pl.DataFrame({name: part.astype(np.int8) for name, part in parts.items()})

    def _asked(self, fit: PlannedFit) -> pl.DataFrame:
        return pl.DataFrame({"visible": fit.queries.astype(np.int8).toarray()})

    def _features(self, fit: PlannedFit) -> pl.DataFrame:
        cells = np.ones((len(fit.rows), fit.data.target.shape[1]), bool)
        columns = build_features(self.pipeline.builders, fit.data, fit.queries, pairs_of(cells))
        return _numbered(fit, {name: each.reshape(cells.shape) for name, each in columns.items()})


class _Lists(_Export):
    """A query is a user. Answers and candidates have a row for each pair, with that `row_id`."""

    def splits(self) -> pl.DataFrame:
        log: Any = self.split.train
        folds = enumerate(self.plan.folds)
        hidden = pl.concat(_answers(fit).with_columns(fold=pl.lit(n, pl.Int64)) for n, fit in folds)
        hidden = hidden.unique(PAIR, keep="first").select(*PAIR, FOLD, ROW_ID)
        return self._with_ids(attach(log.known.select(PAIR), hidden, *PAIR))

    def truth(self) -> pl.DataFrame:
        return self._with_ids(_answers(self.plan.validation))

    def out_of_fold(self) -> pl.DataFrame:
        found, folds = self._every_fold, self.plan.folds
        assert found.meta.candidates is not None
        numbers = np.concatenate([np.full(len(fit.rows), n) for n, fit in enumerate(folds)])
        ids = np.concatenate([fit.row_ids for fit in folds])
        rows = {USER: found.meta.cases.users, FOLD: numbers, ROW_ID: ids}
        cells: Any = {"answer": hits(found.truth, found.meta.candidates), **found.meta.scores}
        return self._with_ids(_by_candidate(found.meta.candidates, rows, cells))

    def _features(self, fit: PlannedFit) -> pl.DataFrame:
        log: Any = fit.data
        users, candidates = fit.queries[USER].to_numpy(), self._candidates(fit)
        cells = candidate_features(self.pipeline.builders, log, users, candidates)
        return self._with_ids(_by_candidate(candidates, {USER: users, ROW_ID: fit.row_ids}, cells))

    def _candidates(self, fit: PlannedFit) -> Any:
        stack, pooled = self.evaluations[STACK], self._every_fold.meta.candidates
        assert pooled is not None
        if fit in self.plan.folds:
            return pooled[fit.row_ids - self.plan.row_ids[0]]
        return stack.decisions if fit is self.plan.validation else stack.test[SCORE]

    def _with_ids(self, pairs: pl.DataFrame) -> pl.DataFrame:
        return self._named(pairs.select(PAIR)).hstack(pairs.drop(PAIR))

    def _spelt(self, decisions: np.ndarray) -> pl.Series:
        log: Any = self.split.final
        # The code -1 reaches the last row, which has no id.
        ids = log.sides.items[ITEM_ID].gather(decisions.ravel())
        return ids.reshape(decisions.shape).arr.to_list().list.drop_nulls()


def _numbered(fit: PlannedFit, columns: pl.DataFrame | Columns) -> pl.DataFrame:
    return pl.DataFrame([*pl.DataFrame(columns), pl.Series(ROW_ID, fit.row_ids)])


def _answers(fit: PlannedFit) -> pl.DataFrame:
    rows, items = fit.truth.nonzero()
    users = fit.queries[USER].gather(rows)
    return pl.DataFrame({USER: users, ITEM: items.astype(np.int32), ROW_ID: fit.row_ids[rows]})


def _by_candidate(candidates: Integers, rows: dict[str, Integers], cells: Columns) -> pl.DataFrame:
    at, places = (candidates >= 0).nonzero()
    own = {name: values[at] for name, values in rows.items()}
    cells = {name: values[at, places] for name, values in cells.items()}
    return pl.DataFrame({ITEM: candidates[at, places], **own, **cells})


_BY_KIND: dict[str, Callable[[Experiment, dict[str, Evaluation]], _Export]] = {
    "ratings": _Export,
    "visits": _Visits,
    "top-k": _Lists,
}
