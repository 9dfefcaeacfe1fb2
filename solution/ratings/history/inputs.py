"""All that the network is told about a pair. It is told no id."""

from collections.abc import Collection

import numpy as np
import polars as pl
import scipy.sparse as sp

from features.arrays import Columns, Floats, Integers
from features.builders.priors import prior_blocks
from features.columns import DAY, ITEM, PAIR, USER
from features.dataset import Dataset
from features.matrices import Sparse
from features.svd import embed
from features.yelp.totals import hidden_ratings, uses_totals
from solution.ratings.history.tokens import Tokens

LENGTHS = {USER: 32, ITEM: 40}
PROFILE_RANK = 16
# Faint, or the network tells users apart by their profiles, and learns their ratings by heart.
PROFILE_SCALE = 0.05


class Inputs:
    def __init__(
        self, data: Dataset, groups: Collection[str], profiles: Columns, seed: int
    ) -> None:
        self.data, self.groups, self.profiles = data, groups, profiles
        self.tokens = [Tokens(data, side, LENGTHS[side], groups, seed) for side in PAIR]

    def describe(self, pairs: pl.DataFrame, rows: Integers | None = None) -> list[Floats]:
        """Each side's tokens, and the pair's own traits. Known pairs come with their `rows`."""
        histories, summaries = zip(
            *(side.describe(pairs, rows) for side in self.tokens), strict=True
        )
        data = self.data
        own = [np.ones(len(pairs)), *summaries]
        own += [self.profiles[side][pairs[side].to_numpy()] for side in PAIR]
        if "time" in self.groups and data.dated:
            days = data.known[DAY].to_numpy()
            within = pairs[DAY].to_numpy().clip(days.min(), days.max())
            own.append((within - days.mean()) / (days.std() + 1))
        if uses_totals(data, self.groups):
            own += [trait for side in PAIR for trait in self._totals(side, pairs, rows)]
        return [table.astype(np.float16) for table in (*histories, np.column_stack(own))]

    def _totals(self, side: str, pairs: pl.DataFrame, rows: Integers | None) -> list[Floats]:
        """A training row joins the hidden ratings, among which a test row is."""
        data = self.data
        count, total = (each[pairs[side].to_numpy()] for each in hidden_ratings(data, side))
        if rows is not None:
            count, total = count + 1, total + data.target[rows]
        count = count.clip(min=1)
        lead = data.scale.clip(total / count) - data.biases.mean
        traits = lead, lead / count, lead / np.sqrt(count), 1 / count, np.log(count) / 3
        return [np.nan_to_num(trait) for trait in traits]


def profiles_of(data: Dataset, groups: Collection[str], seed: int) -> Columns:
    """For each side, codes by what the Bayesian model knows of them before any rating."""
    profiles = {}
    for side, blocks in prior_blocks(data, groups, PROFILE_RANK, seed).items():
        columns: list[Floats] = [np.empty((len(data.sides.table(side)), 0))]
        columns += [b.toarray() * b.shape[1] ** 0.5 for b in blocks if b.shape[1] <= PROFILE_RANK]
        if wide := [block for block in blocks if block.shape[1] > PROFILE_RANK]:
            columns.append(2 * embed(Sparse(sp.hstack(wide)), PROFILE_RANK, seed)[0])
        profiles[side] = np.hstack(columns, dtype=np.float32) * np.float32(PROFILE_SCALE)
    return profiles
