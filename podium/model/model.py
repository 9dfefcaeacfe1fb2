"""A fitted model, of ratings or of lists."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from features.columns import ID_OF, ITEM, PAIR, USER
from features.dataset import with_days
from features.errors import InputError
from features.folder import ids_as_given, ids_as_text, pairs_from_frame
from features.tables import Names
from podium.display import phrases
from podium.display.results import Result, Table
from podium.execution.plugins import blaming_plugins
from podium.experiments.experiment import Experiment
from podium.experiments.leaderboard import contenders, rank
from podium.experiments.leaks import require_no_leak
from podium.model import saved
from podium.options import Options, Place, to_path
from solution.ratings.model import RatingModel
from solution.top_k.model import RankingModel


@dataclass(frozen=True, eq=False)
class Model(Result):
    """What `podium.fit` and `podium.load` return.

    `estimate` and its 95% `interval` are as `submit` prints them, from the rows that `basis`
    describes. `leaderboard` has the stack and each predictor on those rows.
    """

    task: str
    metric: str
    estimate: float
    interval: list[float] | None
    basis: str
    leaderboard: pl.DataFrame = field(repr=False)
    inputs: list[str] = field(repr=False)
    notes: list[str] = field(repr=False)
    names: Names = field(repr=False)
    fitted: RatingModel | RankingModel = field(repr=False)
    plugins: dict[Path, str] = field(repr=False)  # each one's digest

    @classmethod
    def of(cls, experiment: Experiment) -> Self:
        require_no_leak(experiment)
        split, entries = experiment.split, rank(contenders(experiment.evaluation))
        fitted = experiment.evaluation.fitted
        rows = [
            (e.name, e.score.value, e.score.low, e.score.high, e.weight, e.seconds) for e in entries
        ]
        numbers = dict.fromkeys(("score", "low", "high", "weight", "seconds"), pl.Float64)
        return cls(
            task=experiment.competition.name,
            metric=experiment.pipeline.metric.name,
            estimate=entries[0].score.value,
            interval=entries[0].score.interval,
            basis=split.basis,
            leaderboard=pl.DataFrame(rows, {"model": pl.String, **numbers}, orient="row"),
            inputs=list(split.inputs),
            notes=experiment.notes,
            names=split.names,
            fitted=saved.MODELS[experiment.pipeline.kind.name].of(fitted, split.splitter),
            plugins={plugin.path: plugin.digest for plugin in experiment.plugins},
        )

    def predict(self, pairs: Any) -> np.ndarray:
        """A rating for each row of a frame of pairs, in its order.

        The frame may be Polars', pandas' or any that Narwhals takes, with its columns named as at
        fit time. Ids that the model never saw are fine. If the model was fitted with times, a pair
        is predicted better with its own. A top-k model gives the pair's score in the user's list,
        and 0 to one that is not among its candidates.
        """
        return self.predict_ids(pairs_from_frame(pairs, self.names))

    def predict_ids(self, pairs: pl.DataFrame) -> np.ndarray:
        """The same for a frame of `user_id`, `item_id` and any `time`, with the ids as text."""
        with self._asking():
            return self.fitted.predict(with_days(self.fitted.data.sides.encode(pairs)))

    def recommend(self, user_ids: Any, k: int = 10) -> pl.DataFrame:
        """For one user or many, the `k` best items: by expected rating, or by a top-k stack.

        The frame has your two id columns, `rank` from 1, and `score`. It holds no item that the
        user has in any table, unless the task has `repeats`. An unknown user gets the list of
        someone with no history.
        """
        if k < 1:
            raise InputError(f"k must be at least 1, and is {k}")
        sides, users = self.fitted.data.sides, ids_as_text(user_ids).unique(maintain_order=True)
        with self._asking():
            top = self.fitted.recommend(sides.ids[USER].encode(users).to_numpy(), k)
        ids = users.gather(top["list"]), sides.items[ID_OF[ITEM]].gather(top[ITEM])
        given = (ids_as_given(text, self.names, side) for text, side in zip(ids, PAIR, strict=True))
        return pl.DataFrame(given).hstack(top.select("rank", "score"))

    @contextmanager
    def _asking(self) -> Iterator[None]:
        """BLAS has one thread, as it had at fit time, so that the results are the same."""
        with blaming_plugins(list(self.plugins)), threadpool_limits(1, "blas"):
            yield

    def save(self, path: Place) -> Path:
        """Write one file that `podium.load` opens. It holds the training data, and no pickle."""
        saved.write(path := to_path(path), vars(self))
        return path

    @classmethod
    def load(cls, path: Path, options: Options) -> Self:
        model = cls(**saved.read(path, options))
        # Whatever has to be derived or refitted is, so that the first real call is quick.
        with model._asking():
            model.fitted.warm_up()
        return model

    def summary(self) -> Iterator[str | Table]:
        yield phrases.estimated(self.metric, self.estimate, self.interval, self.basis)
        board = self.leaderboard.with_columns(pl.selectors.float().round(4))
        yield Table(board.columns, board.rows())
        yield from self.notes
