"""The folder that each competition hands out."""

import numpy as np
import polars as pl
from numpy.random import Generator

from features.columns import ITEM, RATING, TIME, USER, USER_ID
from features.yelp.fields import BUSINESS_ID, STARS
from podium.sample.behaviour import draw_ratings, draw_tips, draw_visits
from podium.sample.files import Files
from podium.sample.posts import checkin_lines, id_pairs, photo_lines, review_lines, tip_lines
from podium.sample.profiles import business_lines, business_names, user_lines
from podium.sample.vintages import ROUND_12, ROUND_13, Vintage
from podium.sample.words import invent_names
from podium.sample.world import CATEGORIES, Size, World
from validation.formats import VisitsFormat

_TEST_USERS = 5
_HELD_OUT_SHARE = 0.192  # for validation, and again for the test, as in the USC files
_COLD_ONE_IN = 200
_LATER_SHARE, _LISTED = 0.1, 10


def visits_files(rng: Generator, size: Size) -> Files:
    """Cornell's matrix, and five heavy test users whose first columns are erased."""
    submission = VisitsFormat(_TEST_USERS)
    users, columns = 2 * size.users, submission.columns + max(size.businesses // 4, 100)
    world = World.draw(rng, Size(_TEST_USERS + users, columns, strangers=0, stranger_businesses=0))
    effort = 4 + 10 * world.users.activity
    effort[:_TEST_USERS] = np.linspace(25, 100, _TEST_USERS)
    test, known = np.split(draw_visits(rng, world, effort), [_TEST_USERS])
    test[:, : submission.columns] = False
    names = business_names(rng, world.businesses)
    return {
        "user-business.csv": [_matrix_text(known)],
        "business.csv": [names.to_frame().write_csv(include_header=False)],
        "user-business_test.csv": [_matrix_text(test)],
        "sample_bonus_submission.csv": [_matrix_text(test[:, : submission.columns])],
    }


def stars_files(rng: Generator, size: Size) -> Files:
    """USC's three splits, in which a few users and businesses are cold, and its side tables."""
    world = World.draw(rng, size)
    ratings = draw_ratings(rng, world)
    is_cold = (pl.col(USER) % _COLD_ONE_IN == 0) | (pl.col(ITEM) % _COLD_ONE_IN == 0)
    # Rows come in random order, so with the cold ones last the tail is what to hold out.
    ratings = ratings.sort(is_cold, maintain_order=True)
    held_out = round(_HELD_OUT_SHARE * len(ratings))
    training, hidden = ratings.head(-2 * held_out), ratings.tail(2 * held_out)
    hidden = hidden[rng.permutation(len(hidden))]

    def table(rows: pl.DataFrame) -> pl.DataFrame:
        return id_pairs(world, rows).with_columns(rows[RATING].cast(pl.Float64).alias(STARS))

    return {
        "yelp_train.csv": [table(training).write_csv()],
        "yelp_val.csv": [table(hidden.head(held_out)).write_csv()],
        "yelp_test.csv": [table(hidden.tail(held_out)).select(USER_ID, BUSINESS_ID).write_csv()],
        "review_train.json": review_lines(rng.spawn(1)[0], world, training, ROUND_12),
        **_side_files(rng, world, ratings, ROUND_12),
    }


def last_review_files(rng: Generator, size: Size) -> Files:
    """The Yelp Open Dataset: every review, with the side tables."""
    world = World.draw(rng, size)
    ratings = draw_ratings(rng, world, repeat_share=0.15)
    return {
        "review.json": review_lines(rng.spawn(1)[0], world, ratings, ROUND_13),
        **_side_files(rng, world, ratings, ROUND_13),
    }


def ratings_files(rng: Generator, size: Size) -> Files:
    """A competition that is no course's: half stars for films, with a sample submission."""
    world = World.draw(rng, size)
    ratings = draw_ratings(rng, world, step=0.5).select(
        userId=pl.col(USER) + 1,
        movieId=pl.col(ITEM) + 1,
        rating=RATING,
        timestamp=pl.col(TIME).dt.epoch("s"),
    )
    tested = round(_HELD_OUT_SHARE * len(ratings))
    test = ratings.tail(tested).drop(RATING).with_row_index("Id", 1)
    users, films, genres = world.users, world.businesses, invent_names(rng, CATEGORIES)
    genres = genres.str.head(4) + pl.int_range(CATEGORIES, eager=True).cast(pl.String)
    viewers = {
        "userId": np.arange(len(users.ids)) + 1,
        "age": np.rint(rng.normal(40 + 8 * users.taste[:, 0], 6)).clip(15).astype(int),
        "region": "R" + pl.Series(users.city).cast(pl.String),
    }
    movies = {
        "movieId": np.arange(len(films.ids)) + 1,
        "title": invent_names(rng, len(films.ids)),
        "genres": genres.gather(films.category)
        + "|"
        + genres.gather((films.category + 1) % CATEGORIES),
        "year": np.rint(rng.normal(1990 - 10 * films.bias, 8)).astype(int),
    }
    return {
        "train.csv": [ratings.head(-tested).write_csv()],
        "test.csv": [test.write_csv()],
        "sample_submission.csv": [test.select("Id", rating=3.0).write_csv()],
        "users.csv": [pl.DataFrame(viewers).write_csv()],
        "movies.csv": [pl.DataFrame(movies).write_csv()],
    }


def top_k_files(rng: Generator, size: Size) -> Files:
    """Where will each user go next? A dated log without ratings, and a table of the places."""
    world = World.draw(rng, size)
    visits = draw_ratings(rng, world).sort(TIME, maintain_order=True)
    visits = visits.select(user_id=pl.col(USER) + 1, item_id=pl.col(ITEM) + 1, timestamp=TIME)
    later = round(_LATER_SHARE * len(visits))
    places, kinds = world.businesses, invent_names(rng, CATEGORIES)
    items = {
        "item_id": np.arange(len(places.ids)) + 1,
        "name": business_names(rng, places),
        "category": kinds.gather(places.category),
        "city": "C" + pl.Series(places.city).cast(pl.String),
    }
    filler = " ".join(map(str, range(1, _LISTED + 1)))
    users = visits.tail(later).select(pl.col(USER_ID).unique().sort(), items=pl.lit(filler))
    return {
        "train.csv": [visits.head(-later).write_csv(datetime_format="%F %T")],
        "items.csv": [pl.DataFrame(items).write_csv()],
        "sample_submission.csv": [users.write_csv()],
        "answers.csv": [visits.tail(later).drop("timestamp").write_csv()],
    }


def _side_files(rng: Generator, world: World, ratings: pl.DataFrame, vintage: Vintage) -> Files:
    # Lines are drawn only as they are written, so each file has a random stream of its own.
    users, businesses, checkins, tips, photos = rng.spawn(5)
    return {
        "user.json": user_lines(users, world, ratings, vintage),
        "business.json": business_lines(businesses, world, ratings, vintage),
        "checkin.json": checkin_lines(checkins, world, vintage),
        "tip.json": tip_lines(tips, world, draw_tips(rng, world, ratings), vintage),
        "photo.json": photo_lines(photos, world),
    }


def _matrix_text(matrix: np.ndarray) -> str:
    return VisitsFormat(len(matrix), matrix.shape[1]).render(matrix).decode()
