"""A fitted top-k pipeline, cut down to what makes lists."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import polars as pl

from features.arrays import Columns, Floats, Integers
from features.builders.common import attach
from features.columns import ITEM, PAIR, USER
from features.ids import CODE
from features.log import Log
from solution.batches import in_batches
from solution.pipeline import FittedPipeline, Pipeline
from solution.predictor import SCORE, Predict
from solution.stacking import EXPECTED, Stack, concatenate
from solution.top_k.retrieval import retrieve
from validation.splitters.splitter import Splitter


@dataclass(frozen=True, eq=False)
class RankingModel:
    """`members` are the fitted retrievers at hand. Any other is fitted when it is first asked."""

    pipeline: Pipeline
    data: Log
    stack: Stack
    members: dict[str, Predict] = field(default_factory=dict)

    @classmethod
    def of(cls, fitted: FittedPipeline, splitter: Splitter) -> Self:
        ensemble = fitted.refitted
        assert isinstance(ensemble.data, Log), "the kind decides the type of its data"
        return cls(fitted.pipeline, ensemble.data, fitted.stack, ensemble.kept)

    @property
    def log(self) -> Log:
        return self.data

    def recommend(self, users: Integers, k: int) -> pl.DataFrame:
        """Rows of `list` (a place among `users`), `item`, `rank` and `score`, in that order."""
        data, kind, k = self.data, self.pipeline.kind, min(k, self.data.shape[1])
        data = data if k <= data.candidates else replace(data, candidates=k)
        members = {name: self.member(name) for name in self.pipeline.predictors}

        def batch(rows: Integers) -> Columns:
            queries = pl.DataFrame({USER: users[rows]}, {USER: CODE})
            lists = {name: retrieve(name, each, data, queries) for name, each in members.items()}
            decided = self.pipeline.decide(self.stack, lists, data, queries)
            return {name: values[:, :k] for name, values in decided.items()}

        top = concatenate(in_batches(batch, np.arange(len(users)), kind.batch_rows))
        lists, places = cells = (top[SCORE] >= 0).nonzero()
        items, scores = top[SCORE][cells], top[EXPECTED][cells].astype(float)
        return pl.DataFrame({"list": lists, ITEM: items, "rank": places + 1, SCORE: scores})

    def predict(self, pairs: pl.DataFrame) -> Floats:
        """Each pair's score in its user's list, or 0 if it is no candidate."""
        users = pairs[USER].unique().sort()
        top = self.recommend(users.to_numpy(), self.data.candidates)
        scored = top.select(users.gather(top["list"]), ITEM, SCORE)
        return attach(pairs.select(PAIR), scored, *PAIR)[SCORE].fill_null(0).to_numpy()

    def warm_up(self) -> None:
        """Derive, or refit, all that a first call would have to."""
        self.recommend(np.zeros(1, int), 1)

    def member(self, name: str) -> Predict:
        if name not in self.members:
            self.members[name] = self.pipeline.fit_member(name, self.data)
        return self.members[name]
