"""Features from the log's own columns: its times, its ratings, and its repeats."""

import polars as pl

from features.builders.common import attach, both_sides
from features.builders.top_k.distances import standardised
from features.builders.top_k.graph import path_columns
from features.columns import ITEM, PAIR, RATING, USER
from features.dataset import per_dataset
from features.log import AGE, Log

RECENCIES = {USER: (10, 60), ITEM: (3, 10, 30, 100)}
# The recency of the item's users, and the focus on the user's latest items.
RECENT_PATHS = {"recent": (8.0, 0.5), "last": (0.0, 3.0)}
SHRINKAGE = 5


def time(data: Log, pairs: pl.DataFrame) -> pl.DataFrame:
    """How recent and how rising each of the two is, and the paths through what is recent."""
    if not data.dated:
        return pairs.clear()
    columns = {
        f"{title}_{name}": values
        for title, weights in RECENT_PATHS.items()
        for name, values in path_columns(data, pairs, *weights).items()
        if name in ("cosine", "flow", "sharp")
    }
    return both_sides(standardised(pairs, columns), lambda side: _trends(data, side))


def ratings(data: Log, pairs: pl.DataFrame) -> pl.DataFrame:
    if RATING not in data.known:
        return pairs.clear()
    return both_sides(pairs, lambda side: _mean_ratings(data, side))


def repeats(data: Log, pairs: pl.DataFrame) -> pl.DataFrame:
    """How often and how lately the user had the item, and how much each of them repeats."""
    if not data.repeats:
        return pairs.clear()
    own = _pair_counts(data)
    return both_sides(attach(pairs, own, *PAIR), lambda side: _repeat_rates(data, side))


@per_dataset
def _trends(data: Log, side: str) -> pl.DataFrame:
    age = pl.col(AGE)
    # Each is a rate for the whole log's length, so all are equal where nothing has changed.
    rates = {f"rate_{r}": r * (-r * age).exp().sum() for r in RECENCIES[side]}
    shares = {f"trend_{name}": pl.col(name) / pl.col("len") for name in rates}
    table = data.interactions.group_by(side).agg(pl.len(), first=age.max(), last=age.min(), **rates)
    return table.with_columns(**shares).drop("len")


@per_dataset
def _mean_ratings(data: Log, side: str) -> pl.DataFrame:
    deviations = data.known.select(side, pl.col(RATING) - pl.mean(RATING))
    return deviations.group_by(side).agg(mean=pl.sum(RATING) / (pl.count(RATING) + SHRINKAGE))


@per_dataset
def _pair_counts(data: Log) -> pl.DataFrame:
    table = data.interactions.group_by(PAIR).agg(times=pl.len(), last=pl.min(AGE))
    return table.with_columns(share=pl.col("times") / pl.sum("times").over(USER))


@per_dataset
def _repeat_rates(data: Log, side: str) -> pl.DataFrame:
    return _pair_counts(data).group_by(side).agg(rate=(pl.col("times") - 1).sum() / (pl.len() + 1))
