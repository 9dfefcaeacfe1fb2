"""Bayesian matrix factorisation, the base of the rating stack.

After Salakhutdinov and Mnih (2008), with side features as prior means (Simm et al. 2017, Macau).
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import polars as pl

from features.arrays import Columns, Floats
from features.builders.common import attach
from features.builders.random_effects import has_periods, periods
from features.columns import PAIR
from features.dataset import Dataset
from solution.predictor import SCORE, Context, Predict, probability_columns
from solution.settings import Range

BURN_IN_SHARE = 0.2
POSITION = "position"


@dataclass(frozen=True)
class Bayes:
    rank: Annotated[int, Range(0, 128, log=True)] = 6
    implicit_rank: Annotated[int, Range(4, 128, log=True)] = 24
    noise_prior: Annotated[float, Range(2.0, 200.0, log=True)] = 20.0
    sweeps: Annotated[int, Range(10, 5000, searched=False, effort=True)] = 100

    def fit(self, data: Dataset, context: Context) -> Predict:
        from solution.ratings.bayes.chain import Chain

        chain = Chain(
            data, context.builders, context.seed, self.rank, self.implicit_rank, self.noise_prior
        )
        burn_in = round(self.sweeps * BURN_IN_SHARE)
        for _ in range(burn_in):
            chain.sweep()
        means: Columns = {}
        for _ in range(self.sweeps - burn_in):
            chain.sweep()
            for name, drawn in chain.draw().items():
                means[name] = means.get(name, 0) + drawn / (self.sweeps - burn_in)
        declared = data.unlabelled.with_row_index(POSITION)
        declared = declared.unique(data.unlabelled.columns, keep="first", maintain_order=True)
        keys = periods(data.pairs) if has_periods(data, context.builders) else []
        effects = [means.pop(f"effect_{n}") for n in range(len(chain.effects))]
        tables = [
            pl.DataFrame({"key": key.unique().sort(), "effect": effect})
            for key, effect in zip(keys, effects, strict=False)
        ]
        likelihood = chain.likelihood
        return FittedBayes(means, likelihood.cuts, likelihood.levels, declared, tables)


@dataclass(frozen=True, eq=False)
class FittedBayes:
    """Posterior `means`. Among them are the probabilities of the `declared` unlabelled pairs.

    `periods` have the effects that a pair's date tells, by sorted key.
    """

    means: Columns
    cuts: Floats
    levels: Floats
    declared: pl.DataFrame
    periods: list[pl.DataFrame]

    def __call__(self, pairs: pl.DataFrame) -> Columns:
        from solution.ratings.bayes.kernels import products
        from solution.ratings.bayes.normal import band_probabilities

        means = self.means
        users, items = (pairs[side].to_numpy().astype(np.uint32) for side in PAIR)
        traits = {
            "user_bias": means["user_bias"][users],
            "item_bias": means["item_bias"][items],
            "sensitivity": means["user_factors"][0, users],
            "sharpness": np.sqrt(means["user_precision"][users] * means["item_precision"][items]),
        }
        factors = (np.ascontiguousarray(means[f"{side}_factors"].T) for side in PAIR)
        latent = traits["user_bias"] + products(users, items, *factors)
        # The draws were averaged for the declared pairs. Others get the average parameters.
        dated = latent + self._period_effects(pairs)
        probabilities = band_probabilities(self.cuts, dated, traits["sharpness"])
        found = attach(pairs, self.declared, *pairs.columns)[POSITION]
        probabilities[:, found.is_not_null()] = means["probabilities"][:, found.drop_nulls()]
        return {
            SCORE: self.levels @ probabilities / probabilities.sum(axis=0),
            "latent": latent,
            **traits,
            **probability_columns(probabilities),
        }

    def _period_effects(self, pairs: pl.DataFrame) -> Floats:
        total = np.zeros(len(pairs), np.float32)
        for table, keys in zip(self.periods, periods(pairs) if self.periods else (), strict=True):
            found = table[table["key"].search_sorted(keys).clip(0, len(table) - 1)]
            total += (found["effect"] * (found["key"] == keys)).to_numpy()
        return total
