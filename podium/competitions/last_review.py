"""`last-review`: what will an active user's latest rating be? (the Columbia study)"""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from features.arrays import Integers
from features.columns import DAY, ID_PAIR, ITEM_ID, PAIR, RATING, TIME, USER, USER_ID
from features.dataset import Dataset, with_days
from features.errors import InputError
from features.tables import Tables
from features.words import with_words
from features.yelp.builders import YELP_BUILDERS
from features.yelp.fields import FIVE_STARS
from features.yelp.ratings import read_pairs, read_reviews
from features.yelp.sides import SIDE_TABLES, YelpSides
from podium.competitions import yelp
from podium.competitions.competition import (
    Competition,
    Queries,
    Split,
    existing,
    named_ids,
    require,
)
from podium.competitions.ratings import Ratings, counted_once, training_digest
from podium.options import Options
from solution.ratings.kind import RATINGS
from validation.answers import StarAnswers
from validation.cases import History
from validation.formats import RatingsFormat
from validation.intervals import LikeRows
from validation.metrics import COVERAGE, COVERAGE_DENSE, MAE, RMSE
from validation.sampling import ACTIVE_USER_RATINGS, last_rows, other_rows
from validation.splitters.latest import LatestPerUser
from validation.splitters.splitter import Splitter

WITHHELD_NOTE = (
    "Withheld as future information: the profiles' averages and counts, and each user's tips "
    "from the held-out day on."
)


def split(folder: Path, options: Options) -> Split:
    if options.with_val:
        raise InputError("--with-val needs a validation file, and last-review has none")
    reviews, last, notes = _read(folder, yelp.texts_wanted(folder))
    test = read_pairs(options.test, dates=True) if options.test else None
    sides = yelp.sides_for(folder, options, reviews, test).without_totals()
    reviews = with_words(reviews)
    digest = training_digest(reviews[other_rows(len(reviews), last)])
    roles: list[tuple[Path | None, str]] = [
        (require(folder, "review"), f"{len(reviews):,} reviews")
    ]
    if test is None:
        made, test = _last_reviews(reviews, last, sides, digest), reviews[last].select(ID_PAIR)
    else:
        # Pairs that come with no date are taken to follow the latest review.
        tables = Tables(reviews, None, test, None, None, yelp.NAMES, None, [])
        ratings = Ratings.of(tables, sides, FIVE_STARS, with_val=False, in_time=True)
        made = ratings.split(Splitter(), None if TIME in test else "latest", digest, "")
        roles.append((options.test, f"{len(test):,} test pairs"))
    return replace(
        made,
        format=RatingsFormat(test),
        inputs=yelp.inputs(folder, roles, sides),
        notes=[WITHHELD_NOTE, *notes, *made.notes],
    )


def _read(folder: Path, texts: int = 0) -> tuple[pl.DataFrame, Integers, list[str]]:
    """The reviews, the rows of the last ones in the order of their users' ids, and any notes."""
    path = require(folder, "review")
    reviews, notes = counted_once(read_reviews(path, texts), "review")
    last = last_rows(reviews, USER_ID, [TIME, ITEM_ID])
    if not len(last):
        cause = f"no user has {ACTIVE_USER_RATINGS} reviews, so there is no last review to hold out"
        raise InputError.at(path, None, cause)
    return reviews, last[reviews[USER_ID].gather(last).arg_sort().to_numpy()], notes


def _last_reviews(reviews: pl.DataFrame, last: Integers, sides: YelpSides, digest: str) -> Split:
    """The held-out reviews are the test, so the estimate is the file's measured score."""
    coded = with_days(sides.encode(reviews))
    pairs = coded[last].select(*PAIR, DAY)
    data = Dataset(coded[other_rows(len(coded), last)], pairs, sides.before(pairs), FIVE_STARS)
    queries = Queries(np.arange(len(last)), named_ids(data, pairs, yelp.NAMES))
    return Split(
        train=data,
        validation=queries,
        truth=coded[RATING].to_numpy()[last],
        final=data,
        test=queries,
        splitter=LatestPerUser(data.counts(USER, pairs)),
        resampler=LikeRows(),
        basis=f"the last reviews of {len(last):,} active users",
        known_ids=named_ids(data, data.known, yelp.NAMES),
        training_digest=digest,
        names=yelp.NAMES,
    )


def _format(folder: Path, options: Options) -> RatingsFormat:
    return RatingsFormat(read_pairs(options.test) if options.test else _answers(folder).rows)


def _answers(folder: Path) -> StarAnswers:
    reviews, last, _ = _read(folder)
    users, stars = reviews[USER_ID].rank("dense").to_numpy(), reviews[RATING].to_numpy()
    return StarAnswers(reviews[last], History.of(users[last], users, stars, own=stars[last]))


LAST_REVIEW = Competition(
    name="last-review",
    kind=RATINGS,
    builders=YELP_BUILDERS,
    outputs={
        RMSE: "last_review_submission.csv",
        MAE: "last_review_mae_submission.csv",
        COVERAGE: "last_review_coverage_submission.csv",
        COVERAGE_DENSE: "last_review_coverage_dense_submission.csv",
    },
    files=partial(existing, ("review", *SIDE_TABLES)),
    split=split,
    format=_format,
    submissions=lambda folder, options: yelp.submissions(_format(folder, options)),
    answers=_answers,
    catalogue=lambda folder, given: yelp.catalogue(folder, require(folder, "review"), [given.test]),
    figures=yelp.figures,
)
