"""Bayesian ordinal matrix factorisation, the base of the rating stack.

After Salakhutdinov and Mnih (2008), with side features as prior means (Simm et al. 2017, Macau).
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import polars as pl

from features.arrays import Columns
from features.builders.common import attach
from features.columns import BUSINESS, USER
from features.data import RatingData
from solution.predictor import SCORE, STAR_CHANCES, Context, Predict
from solution.settings import Range

BURN_IN_SHARE = 0.2


@dataclass(frozen=True)
class Bayes:
    rank: Annotated[int, Range(0, 12)] = 6
    implicit_rank: Annotated[int, Range(4, 64, log=True)] = 24
    noise_prior: Annotated[float, Range(4.0, 200.0, log=True)] = 20.0
    sweeps: Annotated[int, Range(10, 5000, searched=False)] = 100

    def fit(self, data: RatingData, context: Context) -> Predict:
        from solution.ratings.bayes.chain import Chain
        from solution.ratings.bayes.ordinal import STAR_LEVELS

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
        ordinal = chain.ordinal
        positions = data.unlabelled.with_row_index("position").unique(
            data.unlabelled.columns, keep="first"
        )

        def predict(pairs: pl.DataFrame) -> Columns:
            users, businesses = pairs[USER].to_numpy(), pairs[BUSINESS].to_numpy()
            traits = {
                "user_bias": means["user_bias"][users],
                "business_bias": means["business_bias"][businesses],
                "sensitivity": means["user_factors"][0, users],
                "sharpness": np.sqrt(
                    means["user_precision"][users] * means["business_precision"][businesses]
                ),
            }
            products = means["user_factors"][:, users] * means["business_factors"][:, businesses]
            liking = traits["user_bias"] + products.sum(axis=0)
            # The draws were averaged for the unlabelled pairs. Others get the average parameters.
            chances = ordinal.chances(liking, traits["sharpness"])
            keys = [name for name in data.unlabelled.columns if name in pairs]
            found = attach(pairs, positions.unique(keys, keep="first"), *keys)["position"]
            chances[:, found.is_not_null()] = means["chances"][:, found.drop_nulls()]
            return {
                SCORE: STAR_LEVELS @ chances,
                "liking": liking,
                **traits,
                **dict(zip(STAR_CHANCES, chances, strict=True)),
            }

        return predict
