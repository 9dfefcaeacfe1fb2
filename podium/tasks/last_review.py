"""`last-review`: what will an active user's latest rating be? (the Columbia study)"""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from features.arrays import Integers
from features.builders.common import attach
from features.builders.groups import RATING_BUILDERS
from features.columns import BUSINESS, BUSINESS_ID, DAY, ID_PAIR, PAIR, STARS, TIME, USER, USER_ID
from features.data import RatingData
from features.errors import InputError
from features.read.ratings import read_pairs, read_reviews
from features.sides import Sides
from features.words import with_words
from podium.options import Options
from podium.tasks import ratings, require
from podium.tasks.task import Competition, Task
from solution.ratings.catalogue import PREDICTORS, STACKERS
from validation.answers import RatingAnswers
from validation.cases import Cases, History
from validation.formats import RatingsFormat
from validation.intervals import LikeRows
from validation.splits import ACTIVE_USER_REVIEWS, last_reviews, random_rows

CHECK_SHARE = 1 / 3
SECOND_LAST_WEIGHT = 3.0
WITHHELD_NOTE = (
    "Withheld as future information: the profiles' averages and counts, and each user's tips "
    "from the held-out day on."
)


def load(folder: Path, options: Options) -> Competition:
    if options.with_val:
        raise InputError("--with-val belongs to the stars task")
    reviews, last = _split(folder, ratings.texts_wanted(folder))
    test = read_pairs(options.test) if options.test else reviews[last].select(ID_PAIR)
    ids = ratings.Ids.among([reviews, test])
    sides = ids.sides(folder).without_totals()
    reviews = with_words(ids.encode(reviews)).with_columns(
        pl.col(TIME).dt.epoch("d").cast(pl.Int32).alias(DAY)
    )

    graded = reviews[last].select(*PAIR, DAY)
    known = reviews[np.delete(np.arange(len(reviews)), last)]
    data = RatingData(known, graded, _before(sides, graded))
    second_last = _latest(data, np.arange(len(known)))
    questions = tested = ratings.ask(data, graded, ids)
    if options.test:
        # The pairs come with no date, so they are taken to follow the latest review.
        asked = ids.encode(test).with_columns(pl.lit(reviews[DAY].max(), pl.Int32).alias(DAY))
        final = RatingData(reviews, asked.unique(maintain_order=True), sides)
        tested = ratings.ask(final, asked, ids)
    return Competition(
        graded=questions,
        truth=reviews[STARS].to_numpy()[last],
        resampler=LikeRows(len(test) if options.test else None),
        basis=f"the last reviews of {len(last):,} active users",
        test=tested,
        format=RatingsFormat(test),
        describe=partial(_known_cases, data, second_last),
        known_ids=ids.decode(known),
        tuning_rows=partial(_tuning_rows, data, second_last),
        comparison_rows=lambda: second_last,
        training_digest=partial(ratings.training_digest, data, ids),
        notes=[WITHHELD_NOTE, *ratings.unknown_profiles(sides)],
    )


def _split(folder: Path, texts: int = 0) -> tuple[pl.DataFrame, Integers]:
    """The reviews, and the rows of the last ones in the order of their users' ids."""
    path = require(folder, "review")
    reviews = read_reviews(path, texts)
    last = last_reviews(reviews, USER_ID, [TIME, BUSINESS_ID])
    if not len(last):
        cause = f"no user has {ACTIVE_USER_REVIEWS} reviews, so there is no last review to hold out"
        raise InputError.at(path, None, cause)
    return reviews, last[reviews[USER_ID].gather(last).arg_sort().to_numpy()]


def _before(sides: Sides, held_out: pl.DataFrame) -> Sides:
    """Drop each user's tips from their held-out day on, and those that might be."""
    tips = attach(sides.tips, held_out.select(USER, limit=DAY), USER)
    earlier = pl.col("limit").is_null() | (pl.col(DAY) < pl.col("limit"))
    return replace(sides, tips=tips.filter(earlier).drop("limit"))


def _latest(data: RatingData, rows: Integers) -> Integers:
    """Of these known rows, each active user's latest."""
    reviews = data.known.select(*PAIR, TIME)[rows]
    latest = last_reviews(reviews, USER, [TIME, BUSINESS], least=1)
    active = reviews[USER].gather(latest).is_in(data.unlabelled[USER].implode())
    return rows[latest[active.to_numpy()]]


def _known_cases(data: RatingData, second_last: Integers, rows: Integers) -> Cases:
    """The second-last reviews are the most like the last ones, so they count most in choices."""
    weights = np.where(np.isin(rows, second_last), SECOND_LAST_WEIGHT, 1.0)
    return replace(ratings.known_cases(data, rows), weights=weights)


def _tuning_rows(data: RatingData, second_last: Integers, seed: int) -> tuple[Integers, Integers]:
    """Check on some users' second-last reviews; search on each active user's latest of the rest."""
    check = second_last[random_rows(len(second_last), CHECK_SHARE, seed)]
    return _latest(data, np.delete(np.arange(len(data.known)), check)), check


def _format(folder: Path, options: Options) -> RatingsFormat:
    return RatingsFormat(read_pairs(options.test) if options.test else _answers(folder).rows)


def _answers(folder: Path) -> RatingAnswers:
    reviews, last = _split(folder)
    users, stars = reviews[USER_ID].rank("dense").to_numpy(), reviews[STARS].to_numpy()
    return RatingAnswers(reviews[last], History.of(users[last], users, stars, own=stars[last]))


TASK = Task(
    name="last-review",
    load=load,
    format=_format,
    answers=_answers,
    predictors=PREDICTORS,
    baseline="bias",
    stackers=STACKERS,
    builders=RATING_BUILDERS,
    presets=ratings.PRESETS,
)
