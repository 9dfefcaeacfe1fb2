"""A fitted rating pipeline, cut down to what answers new pairs."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import polars as pl

from features.arrays import Columns, Floats, Integers
from features.builders.common import attach
from features.columns import DAY, ITEM, PAIR, USER
from features.dataset import Dataset, per_dataset
from features.log import Log
from features.matrices import Sparse, sparse
from features.yelp.totals import uses_totals
from solution.batches import in_batches
from solution.fits import answer
from solution.pipeline import FittedPipeline, Pipeline
from solution.predictor import SCORE, Parameters, Predict, Restorable
from solution.ratings.blend import FittedBlend
from solution.stacking import EXPECTED, Stack, concatenate
from validation.splitters.splitter import Splitter

# The pairs that are scored for some lists at once, and those that one thread takes of them.
BATCH_ROWS, THREAD_ROWS = 500_000, 65_000


@dataclass(frozen=True, eq=False)
class RatingModel:
    """`members` are the fitted predictors at hand. Any other is fitted when it is first asked.

    A pair without a day follows the latest rating if the model is `for_later` pairs. Otherwise it
    is like its user's other ratings, and gets the middle one's day.
    """

    pipeline: Pipeline
    data: Dataset
    stack: Stack
    members: dict[str, Any] = field(default_factory=dict)
    for_later: bool = False

    @classmethod
    def of(cls, fitted: FittedPipeline, splitter: Splitter) -> Self:
        ensemble = fitted.refitted
        assert isinstance(ensemble.data, Dataset), "only ratings are asked about pairs"
        return cls(
            fitted.pipeline, ensemble.data, fitted.stack, ensemble.kept, splitter.name == "latest"
        )

    @classmethod
    def alone(cls, pipeline: Pipeline, data: Dataset) -> Self:
        """The pipeline's one predictor, which needs no folds."""
        return cls(pipeline, data, FittedBlend(weights=dict.fromkeys(pipeline.predictors, 1.0)))

    @property
    def log(self) -> Log:
        return Log.of_likes(self.data)

    def predict(self, pairs: pl.DataFrame) -> Floats:
        """What to hand in for these coded pairs."""
        return self._column(pairs, SCORE)

    def expected(self, pairs: pl.DataFrame) -> Floats:
        """The expected rating, which ranks finely where the metric wants whole levels."""
        return self._column(pairs, EXPECTED)

    def recommend(self, users: Integers, k: int) -> pl.DataFrame:
        """Rows of `list` (a place among `users`), `item`, `rank` and `score`, in that order."""
        items = np.arange(self.data.shape[1] - 1, dtype=np.int32)
        batches = np.array_split(np.arange(len(users)), len(users) * len(items) // BATCH_ROWS + 1)
        tops = []
        for lists in batches:
            fresh = _rated(self.data)[users[lists]].toarray()[:, items] == 0
            places, candidates = fresh.nonzero()
            pairs = pl.DataFrame({USER: users[lists][places], ITEM: items[candidates]})
            scored = pairs.select(ITEM, list=lists[places], score=self.expected(pairs))
            ranked = scored.sort("list", "score", ITEM, descending=[False, True, False])
            ranked = ranked.with_columns(rank=pl.int_range(1, pl.len() + 1).over("list"))
            tops.append(ranked.filter(pl.col("rank") <= k))
        return pl.concat(tops)

    def warm_up(self) -> None:
        """Derive, or refit, all that a first call would have to."""
        _rated(self.data)
        self.predict(pl.concat([self.data.unlabelled.head(1), self.data.queries(np.arange(1))]))

    def _column(self, pairs: pl.DataFrame, name: str) -> Floats:
        if self.data.dated and not self.for_later:
            usual = attach(pairs.select(USER), _middle_days(self.data), USER)[DAY]
            pairs = pairs.with_columns(pairs[DAY].fill_null(usual) if DAY in pairs else usual)
        queries, values = self.data.as_queries(pairs), np.empty(len(pairs))
        rows = queries.with_row_index()
        stacks = [(self.stack, rows)]
        if uses_totals(self.data, self.pipeline.builders):
            # The trees learnt to read a rating off totals that hold it, and only declared pairs'
            # are known to. For any other, the totals inform the predictors' biases and no more.
            declared, others = (rows.join(self.data.unlabelled, PAIR, h) for h in ("semi", "anti"))
            stacks = [(self.stack, declared), (self.stack.without_features(), others)]
        for stack, part in stacks:
            if len(part):
                decided = self._decide(stack, part.drop("index"))
                values[part["index"].to_numpy()] = decided.get(name, decided[SCORE])
        return values

    def _decide(self, stack: Stack, queries: pl.DataFrame) -> Columns:
        pipeline, data = self.pipeline, self.data
        names = pipeline.predictors if stack is stack.without_features() else pipeline.members
        members = {name: self.member(name) for name in names}

        def batch(rows: Integers) -> Columns:
            asked = queries[rows]
            columns = {name: answer(name, each, data, asked) for name, each in members.items()}
            return pipeline.decide(stack, columns, data, asked)

        return concatenate(in_batches(batch, np.arange(len(queries)), THREAD_ROWS))

    def member(self, name: str) -> Predict:
        pipeline, member = self.pipeline, self.members.get(name)
        # A plug-in may pass on what one of Podium's predictors learnt, and have no `restore`.
        if isinstance(member, Parameters) and name not in pipeline.plugged_predictors:
            model: Any = pipeline.members[name]
            predict = model.restore(member.learnt, self.data, pipeline.context(name))
            self.members[name] = Restorable(predict, member)
        elif member is None or isinstance(member, Parameters):
            self.members[name] = pipeline.fit_member(name, self.data)
        return self.members[name]


@per_dataset
def _middle_days(data: Dataset) -> pl.DataFrame:
    return data.known.group_by(USER).agg(pl.col(DAY).sort().get(pl.len() // 2))


@per_dataset
def _rated(data: Dataset) -> Sparse:
    return sparse(data.pairs[USER], data.pairs[ITEM], data.shape)
