"""What the users of a world do: visit, rate, leave tips and make friends."""

import numpy as np
import polars as pl
from numpy.random import Generator

from features.columns import ITEM, PAIR, RATING, TIME, USER
from podium.sample.world import CIRCLE_SIZE, FIRST_DAY, LAST_DAY, World

_MEAN_SCORE = 3.5  # people go where they expect to like it, so ratings average more
_SECONDS_A_DAY = 86_400


def draw_visits(rng: Generator, world: World, effort: np.ndarray) -> np.ndarray:
    """Who has been where. Each user makes about `effort` trips, some to the same place."""
    user, business = np.ogrid[: len(effort), : world.size.businesses]
    pull = world.businesses.popularity[business] * np.exp(world.appeal(user, business))
    trips = rng.poisson(effort[user] * pull / pull.sum(axis=1, keepdims=True))
    return np.asarray(trips > 0)


def draw_ratings(
    rng: Generator, world: World, repeat_share: float = 0, step: float = 1
) -> pl.DataFrame:
    """Ratings up to 5 by `step`, in random order. `repeat_share` of returns are rated again."""
    user, business = _draw_pairs(rng, world, repeat_share)
    day, mood = _draw_outings(rng, world, user)
    era = (day - FIRST_DAY) / (LAST_DAY - FIRST_DAY)
    user_drift = np.sin(2 * np.pi * (2 * era + rng.random(world.size.users)[user]))
    business_drift = rng.normal(size=world.size.businesses)[business] * (era - 0.5)
    score = (
        _MEAN_SCORE
        + world.users.bias[user]
        + world.businesses.bias[business]
        + 0.45 * world.affinity(user, business)
        + 0.35 * mood
        + 0.25 * user_drift
        + 0.6 * business_drift
        + rng.normal(0, 0.65, len(user))
    )
    ratings = _stars(score) if step == 1 else (np.rint(score / step) * step).clip(step, 5)
    return pl.DataFrame({USER: user, ITEM: business, RATING: ratings, TIME: moments(day)})


def draw_tips(rng: Generator, world: World, ratings: pl.DataFrame) -> pl.DataFrame:
    """Tips, with the stars that their words follow.

    Some go with a rating, hidden or not. The rest are by anyone about anywhere.
    """
    with_rating = ratings.filter(rng.random(len(ratings)) < 0.1)
    count = world.size.tips - len(with_rating)
    user = rng.integers(len(world.users.ids), size=count)
    business = rng.integers(len(world.businesses.ids), size=count)
    stars = _stars(rng.normal(_MEAN_SCORE + world.businesses.bias[business]))
    time = moments(rng.uniform(world.users.joined[user], LAST_DAY))
    others = pl.DataFrame({USER: user, ITEM: business, RATING: stars, TIME: time})
    return pl.concat([with_rating, others]).sort(TIME, maintain_order=True)


def draw_friendships(rng: Generator, world: World) -> pl.DataFrame:
    """Mutual friendships within circles, listed from both ends."""
    user = rng.integers(world.size.users, size=2 * world.size.users)
    friend = world.users.circle[user] * CIRCLE_SIZE + rng.integers(CIRCLE_SIZE, size=len(user))
    keep = (friend != user) & (friend < world.size.users)
    user, friend = user[keep], friend[keep]
    both_ways = pl.DataFrame({USER: np.r_[user, friend], "friend": np.r_[friend, user]})
    return both_ways.unique(maintain_order=True)


def moments(days: np.ndarray) -> pl.Series:
    """Fractional days since 1970 as datetimes, to the second."""
    return pl.Series((days * _SECONDS_A_DAY).astype(np.int64) * 1000).cast(pl.Datetime("ms"))


def _draw_pairs(rng: Generator, world: World, repeat_share: float) -> tuple[np.ndarray, np.ndarray]:
    """Each visit goes to the most appealing of a few popular places, so no dense matrix is made."""
    size = world.size
    draws = 2 * size.ratings  # with spares, for the repeats that are dropped
    activity = world.users.activity[: size.users]
    popularity = world.businesses.popularity[: size.businesses]
    user = rng.choice(size.users, draws, p=activity / activity.sum())
    options = rng.choice(size.businesses, (draws, 6), p=popularity / popularity.sum())
    best = rng.gumbel(world.appeal(user[:, None], options)).argmax(axis=1)
    pairs = pl.DataFrame({USER: user, ITEM: options[np.arange(draws), best]})
    is_rated_again = pl.Series(rng.random(draws) < repeat_share)
    kept = pairs.filter(pl.struct(PAIR).is_first_distinct() | is_rated_again).head(size.ratings)
    return kept[USER].to_numpy(), kept[ITEM].to_numpy()


def _draw_outings(rng: Generator, world: World, user: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each rating's day and mood. Ratings from one outing share both, and so tie on the date."""
    outings = 1 + np.bincount(user)
    outing = (outings.cumsum() - outings)[user] + rng.integers(outings[user])
    joined = world.users.joined[user]
    day = joined + rng.random(outings.sum())[outing] * (LAST_DAY - joined)
    return day, rng.normal(size=outings.sum())[outing]


def _stars(score: np.ndarray) -> np.ndarray:
    return np.asarray(np.clip(np.rint(score), 1, 5), dtype=np.int64)
