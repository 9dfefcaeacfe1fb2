"""Dated ratings, split again in each of the ways that competitions make their test sets."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

import polars as pl
from numpy.random import Generator

from benchmarks.kit import Kit

# The training rows, the test rows, and what must be told to `podium.fit`.
Parts: TypeAlias = tuple[pl.DataFrame, pl.DataFrame, dict[str, Any]]
Split: TypeAlias = Callable[[pl.DataFrame, Generator], Parts]


@cache
def films(kit: Kit) -> pl.DataFrame:
    """MovieLens 100K."""
    return pl.read_parquet(
        [kit.lay_out("movies-u1") / f"plain/{n}.parquet" for n in ("train", "test")]
    )


@cache
def reviews(kit: Kit) -> pl.DataFrame:
    rows = pl.read_ndjson(kit.lay_out("last-phoenix") / "data" / "review.json")
    return rows.select(user="user_id", item="business_id", rating="stars", time="date")


def at_random(ratings: pl.DataFrame, rng: Generator) -> Parts:
    return _parts(ratings, pl.lit(pl.Series(rng.random(len(ratings)) < 0.2)))


def ten_each(ratings: pl.DataFrame, rng: Generator) -> Parts:
    """As MovieLens's `ua` is made."""
    return _parts(ratings[rng.permutation(len(ratings))], pl.int_range(pl.len()).over("user") < 10)


def new_items(ratings: pl.DataFrame, rng: Generator) -> Parts:
    return _parts(ratings, _some("item", 0.15, rng))


def new_users(ratings: pl.DataFrame, rng: Generator) -> Parts:
    return _parts(ratings, _some("user", 0.15, rng))


def latest_of_each(ratings: pl.DataFrame, rng: Generator) -> Parts:
    """The last one to three ratings of half of the active users, up to some day."""
    ratings, count = _until_some_day(ratings, rng), int(rng.integers(1, 4))
    is_latest = pl.int_range(pl.len(), 0, -1).over("user") <= count
    return _parts(ratings, is_latest & (pl.len().over("user") >= 5) & _some("user", 0.5, rng))


def after_a_date(ratings: pl.DataFrame, rng: Generator) -> Parts:
    """The last tenth of the ratings up to some day."""
    return _parts(_until_some_day(ratings, rng), pl.int_range(pl.len()) >= pl.len() * 0.9)


def undated_future(ratings: pl.DataFrame, rng: Generator) -> Parts:
    train, test, _ = after_a_date(ratings, rng)
    return train, test.drop("time"), {"holdout": "latest"}


def _parts(ratings: pl.DataFrame, is_tested: pl.Expr) -> Parts:
    return ratings.filter(~is_tested), ratings.filter(is_tested), {}


def _some(side: str, share: float, rng: Generator) -> pl.Expr:
    return pl.col(side).hash(int(rng.integers(2**31))) % 1000 < share * 1000


def _until_some_day(ratings: pl.DataFrame, rng: Generator) -> pl.DataFrame:
    shuffled = ratings[rng.permutation(len(ratings))].sort("time", maintain_order=True)
    return shuffled.head(round(len(ratings) * rng.uniform(0.3, 1)))
