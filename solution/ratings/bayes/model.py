"""Bayesian ordinal matrix factorisation, the base of the rating stack.

After Salakhutdinov and Mnih (2008), with side features as prior means (Simm et al. 2017, Macau).
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import polars as pl

from features.arrays import Columns, Floats
from features.builders.common import attach
from features.columns import ITEM, USER
from features.dataset import Dataset
from solution.predictor import SCORE, Context, Predict, probability_columns
from solution.ratings.bayes.ordinal import level_probabilities
from solution.settings import Range

BURN_IN_SHARE = 0.2
POSITION = "position"


@dataclass(frozen=True)
class Bayes:
    rank: Annotated[int, Range(0, 12)] = 6
    implicit_rank: Annotated[int, Range(4, 64, log=True)] = 24
    noise_prior: Annotated[float, Range(4.0, 200.0, log=True)] = 20.0
    sweeps: Annotated[int, Range(10, 5000, searched=False)] = 100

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
        return FittedBayes(means, chain.ordinal.cuts, chain.ordinal.levels, declared)


@dataclass(frozen=True, eq=False)
class FittedBayes:
    """Posterior `means`. Among them are the probabilities of the `declared` unlabelled pairs."""

    means: Columns
    cuts: Floats
    levels: Floats
    declared: pl.DataFrame

    def __call__(self, pairs: pl.DataFrame) -> Columns:
        means, users, items = self.means, pairs[USER].to_numpy(), pairs[ITEM].to_numpy()
        traits = {
            "user_bias": means["user_bias"][users],
            "item_bias": means["item_bias"][items],
            "sensitivity": means["user_factors"][0, users],
            "sharpness": np.sqrt(means["user_precision"][users] * means["item_precision"][items]),
        }
        products = means["user_factors"][:, users] * means["item_factors"][:, items]
        latent = traits["user_bias"] + products.sum(axis=0)
        # The draws were averaged for the declared pairs. Others get the average parameters.
        probabilities = level_probabilities(self.cuts, latent, traits["sharpness"])
        found = attach(pairs, self.declared, *pairs.columns)[POSITION]
        probabilities[:, found.is_not_null()] = means["probabilities"][:, found.drop_nulls()]
        return {
            SCORE: self.levels @ probabilities / probabilities.sum(axis=0),
            "latent": latent,
            **traits,
            **probability_columns(probabilities),
        }
