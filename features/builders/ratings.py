"""Features of the known ratings themselves, and of who reviewed what."""

import polars as pl

from features.builders.common import attach, both_sides, other_side, shrunk_residual
from features.columns import AVERAGE_STARS, BUSINESS, PAIR, RESIDUAL, REVIEW_COUNT, STARS, USER
from features.data import RatingData


def statistics(data: RatingData, pairs: pl.DataFrame) -> pl.DataFrame:
    """How each user rates, and how each business is rated."""
    stars = pl.col(STARS)

    def describe(side: str) -> pl.DataFrame:
        return data.residuals.group_by(side).agg(
            count=pl.len(),
            mean=stars.mean(),
            spread=stars.std(),
            noise=(pl.col(RESIDUAL).pow(2).sum() + 3) / (pl.len() + 3),
            **{f"share_of_{level}": (stars.round() == level).mean() for level in range(1, 6)},
        )

    return both_sides(pairs, describe).with_columns(
        user_bias=data.biases.user[pairs[USER].to_numpy()],
        business_bias=data.biases.business[pairs[BUSINESS].to_numpy()],
    )


def implicit(data: RatingData, pairs: pl.DataFrame) -> pl.DataFrame:
    """The company that each keeps. Pairs without stars count too."""
    biases = {USER: data.biases.user, BUSINESS: data.biases.business}

    def describe(side: str) -> pl.DataFrame:
        other = other_side(side)
        partners = data.pairs.with_columns(
            partner_bias=biases[other][data.pairs[other].to_numpy()],
            partner_pairs=pl.len().over(other).log(),
        )
        return partners.group_by(side).agg(
            pl.col("partner_bias", "partner_pairs").mean(), pairs=pl.len()
        )

    return both_sides(pairs, describe)


def totals(data: RatingData, pairs: pl.DataFrame) -> pl.DataFrame:
    """What a profile's average and count say about the ratings that are not known."""

    def describe(side: str) -> pl.DataFrame:
        known = data.known.group_by(side).agg(known=pl.len(), known_sum=pl.col(STARS).sum())
        asked = data.unlabelled.group_by(side).len("asked")
        table = attach(attach(data.profiles(side), known, side), asked, side)
        table = table.with_columns(pl.col("known", "known_sum", "asked").fill_null(0))
        unseen = pl.col(REVIEW_COUNT) - pl.col("known")
        unseen_sum = pl.col(AVERAGE_STARS) * pl.col(REVIEW_COUNT) - pl.col("known_sum")
        return table.select(
            side,
            AVERAGE_STARS,
            REVIEW_COUNT,
            unseen_mean=pl.when(unseen > 0).then(unseen_sum / unseen),
            elsewhere=unseen - pl.col("asked"),
        )

    return both_sides(pairs, describe)


def repeats(data: RatingData, pairs: pl.DataFrame) -> pl.DataFrame:
    """The user's other ratings of this very business."""
    return (
        data.residuals.join(pairs, on=PAIR, how="semi")
        .group_by(PAIR)
        .agg(count=pl.len(), mean=pl.col(STARS).mean(), residual=shrunk_residual(1))
    )
