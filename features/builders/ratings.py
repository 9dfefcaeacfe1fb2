"""Features of the known ratings themselves, and of who rated what."""

import polars as pl

from features.builders.common import both_sides
from features.columns import ITEM, OTHER_SIDE, PAIR, RATING, RESIDUAL, USER
from features.dataset import Dataset, per_dataset
from features.matrices import cell_keys

SHARES = 5


def statistics(data: Dataset, pairs: pl.DataFrame) -> pl.DataFrame:
    """How each user rates, and how each item is rated."""
    return both_sides(pairs, lambda side: _statistics(data, side)).with_columns(
        user_bias=data.biases.user[pairs[USER].to_numpy()],
        item_bias=data.biases.item[pairs[ITEM].to_numpy()],
    )


def implicit(data: Dataset, pairs: pl.DataFrame) -> pl.DataFrame:
    """The company that each keeps. Pairs without a rating count too."""
    return both_sides(pairs, lambda side: _partners(data, side))


def repeats(data: Dataset, pairs: pl.DataFrame) -> pl.DataFrame:
    """The user's other ratings of this very item."""
    if not _has_repeats(data):
        return pairs.clear()
    return (
        data.residuals.join(pairs, on=PAIR, how="semi")
        .group_by(PAIR)
        .agg(count=pl.len(), mean=pl.mean(RATING), residual=pl.sum(RESIDUAL) / (pl.len() + 1))
    )


@per_dataset
def _statistics(data: Dataset, side: str) -> pl.DataFrame:
    rating, scale = pl.col(RATING), data.scale
    # The nearest of five even steps over the scale.
    step = ((rating - scale.levels[0]) / scale.unit).round()
    rated = data.residuals.select(side, RATING, RESIDUAL, step=step)
    return rated.group_by(side).agg(
        count=pl.len(),
        mean=rating.mean(),
        spread=rating.std(),
        noise=((pl.col(RESIDUAL) / scale.unit).pow(2).sum() + 3) / (pl.len() + 3),
        **{f"share_of_{n + 1}": (pl.col("step") == n).mean() for n in range(SHARES)},
    )


@per_dataset
def _partners(data: Dataset, side: str) -> pl.DataFrame:
    other = OTHER_SIDE[side]
    partners = data.pairs[other].to_numpy()
    rows = data.pairs.select(
        side,
        partner_bias=data.biases.of(other)[partners],
        partner_pairs=pl.Series(data.counts(other, data.pairs)[partners]).log(),
    )
    return rows.group_by(side).agg(pl.mean("partner_bias", "partner_pairs"), pairs=pl.len())


@per_dataset
def _has_repeats(data: Dataset) -> bool:
    key = cell_keys(pl.col(USER), pl.col(ITEM))
    return data.pairs.select(key.n_unique()).item() < len(data.pairs)
