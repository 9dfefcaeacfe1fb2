"""The history network: the probability of each level, from the ratings around a pair."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np
import polars as pl

from features.arrays import Columns
from features.dataset import Dataset
from solution.predictor import SCORE, Context, Parameters, Predict, Restorable, probability_columns
from solution.ratings.history.inputs import Inputs, profiles_of
from solution.settings import Range
from validation.sampling import random_rows

# A row's tokens take about 2 kB. Every rating can still be a token.
MOST_ROWS = 250_000
ROWS_AT_ONCE = 16_384


@dataclass(frozen=True)
class HistoryNetwork:
    width: Annotated[int, Range(8, 96, log=True)] = 48
    learning_rate: Annotated[float, Range(0.001, 0.02, log=True)] = 0.004
    decay: Annotated[float, Range(0.01, 1.0, log=True)] = 0.03
    epochs: Annotated[int, Range(1, 50, searched=False, effort=True)] = 8
    bags: Annotated[int, Range(1, 10, searched=False)] = 1

    def fit(self, data: Dataset, context: Context) -> Predict:
        from solution.ratings.history.network import train

        scale, size, seed = data.scale, len(data.known), context.seed
        profiles = profiles_of(data, context.builders, seed)
        inputs = Inputs(data, context.builders, profiles, seed)
        rows = random_rows(size, min(MOST_ROWS / size, 1), seed)
        batches = np.array_split(rows, len(rows) // ROWS_AT_ONCE + 1)
        parts = [inputs.describe(data.queries(batch), batch) for batch in batches]
        tables = [np.concatenate([part.pop(0) for part in parts]) for _ in range(len(parts[0]))]
        network = partial(
            train,
            tables,
            scale.shares(data.target[rows]),
            scale.values / np.float32(scale.unit),
            width=self.width,
            epochs=self.epochs,
            rate=self.learning_rate,
            decay=self.decay,
        )
        weights = [network(seed=seed + bag) for bag in range(self.bags)]
        learnt = Parameters({"profiles": profiles, "weights": weights})
        return Restorable(partial(_predict, inputs, weights), learnt)

    def restore(self, learnt: dict[str, Any], data: Dataset, context: Context) -> Predict:
        inputs = Inputs(data, context.builders, learnt["profiles"], context.seed)
        return partial(_predict, inputs, learnt["weights"])


def _predict(inputs: Inputs, weights: list[Columns], pairs: pl.DataFrame) -> Columns:
    from solution.ratings.history.network import probabilities

    levels = inputs.data.scale.values
    batches = map(inputs.describe, pairs.iter_slices(ROWS_AT_ONCE))
    parts = (np.mean([probabilities(bag, batch) for bag in weights], axis=0) for batch in batches)
    table = np.concatenate([np.empty((0, len(levels)), np.float32), *parts])
    return {SCORE: table @ levels, **probability_columns(table.T)}
