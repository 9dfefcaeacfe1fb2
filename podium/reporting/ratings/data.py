"""The data of a rating task: what is missing, who rates how much, and how kindly."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from features.builders.common import attach
from features.columns import AVERAGE_STARS, BUSINESS, REVIEW_COUNT, STARS, USER
from features.data import RatingData
from podium.reporting.content import Bars, Block, Dots, Omitted
from podium.reporting.ratings.trust import SIDES
from podium.reporting.shares import spread
from podium.reporting.wording import extremes
from solution.switch import LEAST_ROWS
from validation.segments import ACTIVITY_NAMES, POPULARITY_NAMES, by_activity, by_popularity

MOST_GROUPS = 10
GROUP = "group"
ALL_REVIEWS = "Reviews are counted with or without stars."


def missing_values(data: RatingData, totals_withheld: bool) -> Iterator[Block]:
    sides = data.sides
    tables = {
        USER: {"tips": sides.tips},
        BUSINESS: {
            name: getattr(sides, name)
            for name in ("categories", "attributes", "hours", "checkins", "photos", "tips")
        },
    }
    for side, (who, id_column) in SIDES.items():
        profiles = data.profiles(side)
        if not profiles["has_profile"].any():
            yield Omitted(f"Missing values of {who}", "none has a profile")
            continue
        fields = profiles.drop(side, id_column, "has_profile")
        if totals_withheld:
            fields = fields.drop(AVERAGE_STARS, REVIEW_COUNT)
        shares = {field.name: field.null_count() / len(field) for field in fields}
        for name, table in tables[side].items():
            shares[name] = 1 - table[side].drop_nulls().n_unique() / len(profiles)
        yield _missing(who, shares)


def spreads(data: RatingData) -> Iterator[Block]:
    for side, (who, _) in SIDES.items():
        yield spread(np.bincount(data.pairs[side]), who, "reviews", ALL_REVIEWS)


def mean_ratings(data: RatingData) -> Iterator[Block]:
    ratings = data.known.select(USER, BUSINESS, pl.col(STARS).cast(pl.Float64))
    places = attach(ratings, data.profiles(BUSINESS), BUSINESS)
    status = pl.when("is_open").then(pl.lit("open")).when(~pl.col("is_open")).then(pl.lit("closed"))
    kinds = ratings.join(data.sides.categories, on=BUSINESS, maintain_order="left_right")
    yield _commonest("city", places, pl.col("city"))
    yield _commonest("category", kinds, pl.col("category"))
    yield _commonest("state", places, pl.col("state"))
    yield _commonest("open status", places, status, "{} businesses")
    bandings = {
        BUSINESS: ("Business's reviews", by_popularity, POPULARITY_NAMES),
        USER: ("User's reviews", by_activity, ACTIVITY_NAMES),
    }
    for side, (axis, band, names) in bandings.items():
        codes = band(np.bincount(data.pairs[side]))[ratings[side]]
        means = _means(ratings, pl.Series(codes)).sort(GROUP)
        means = means.with_columns(pl.Series(GROUP, names).gather(means[GROUP]))
        yield _dots(means, axis, f"{SIDES[side][0]} with {{}} reviews", ALL_REVIEWS)


def _missing(who: str, shares: dict[str, float]) -> Bars:
    shares = dict(sorted(shares.items(), key=lambda item: -item[1]))
    complete, empty = (sum(share == end for share in shares.values()) for end in (0, 1))
    return Bars(
        title=f"Fields of {who}: {complete} complete, {len(shares) - complete - empty} with gaps "
        f"and {empty} absent",
        x_label=f"Share of {who} without it",
        y_label="Field",
        labels=list(shares),
        series={who: list(shares.values())},
        style=".1%",
    )


def _commonest(field: str, ratings: pl.DataFrame, group: pl.Expr, phrase: str = "{}") -> Block:
    means = _means(ratings, group).sort("len", GROUP, descending=[True, False])
    if means.is_empty():
        return Omitted(f"Mean rating by {field}", f"no rated business has its {field} given")
    cut = f"Only the most rated of {len(means):,} are shown." if len(means) > MOST_GROUPS else ""
    shown = means.head(MOST_GROUPS).sort(STARS, descending=True, maintain_order=True)
    return _dots(shown, field.capitalize(), phrase, cut)


def _means(ratings: pl.DataFrame, group: pl.Expr | pl.Series) -> pl.DataFrame:
    grouped = ratings.select(STARS, group.alias(GROUP)).drop_nulls().group_by(GROUP)
    return grouped.agg(pl.col(STARS).mean(), pl.len())


def _dots(means: pl.DataFrame, axis: str, phrase: str, caption: str) -> Dots:
    sturdy = means.filter(pl.col("len") >= LEAST_ROWS)
    if 0 < len(sturdy) < len(means):
        means, caption = sturdy, f"{caption} Groups with under {LEAST_ROWS} ratings are left out."
    quoted = {phrase.format(group): stars for group, stars, _ in means.iter_rows()}
    return Dots(
        title=f"The mean rating is {extremes(quoted, '.2f')}",
        x_label="Mean training rating, stars",
        y_label=axis,
        labels=[f"{group} ({count:,})" for group, _, count in means.iter_rows()],
        values=means[STARS].to_list(),
        caption=f"In brackets, ratings. {caption}",
    )
