"""`stars`: what rating does this user give this business? (USC DSCI 553)"""

import filecmp
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from features.arrays import Integers
from features.builders.groups import RATING_BUILDERS
from features.columns import BUSINESS, DAY, ID_PAIR, REVIEW_COUNT, STARS, TEXT, TIME, USER
from features.data import RatingData
from features.errors import InputError
from features.read.files import find
from features.read.ratings import read_pairs, read_ratings, read_reviews
from features.sides import Sides
from features.words import with_words
from podium.options import Options
from podium.tasks import STARS_TEST_FILES, ratings, require
from podium.tasks.task import ESTIMATE_SEED, Competition, Task
from solution.ratings.catalogue import PREDICTORS, STACKERS
from validation.answers import RatingAnswers
from validation.formats import RatingsFormat
from validation.intervals import LikeRows
from validation.splits import last_reviews, random_rows

ESTIMATE_SHARE = 0.1
CHECK_SHARE = 0.15
COMPARISON_SHARE = 0.4
TOTALS_NOTE = (
    "Profile averages and counts are used. They include the hidden ratings, which the competition "
    "allows; --no-profile-totals leaves them out."
)


def load(folder: Path, options: Options) -> Competition:
    train_file, val_file = require(folder, "yelp_train"), find(folder, "yelp_val")
    test_file = _test_file(folder, options)
    if options.with_val and (not val_file or filecmp.cmp(val_file, test_file, shallow=False)):
        raise InputError("--with-val needs a yelp_val.csv that is not also the test file")
    train, test = read_ratings(train_file), read_pairs(test_file)
    ratings.require_enough(train_file, train)
    train = _with_reviews(train, folder)
    val = read_ratings(val_file) if val_file else train.clear()

    if val_file and len(val):
        basis = f"the {len(val):,} rows of {val_file.name}"
        refit = pl.concat([train, val], how="diagonal") if options.with_val else None
    else:
        held = random_rows(len(train), ESTIMATE_SHARE, ESTIMATE_SEED)
        refit, val, train = train, train[held], train[np.delete(np.arange(len(train)), held)]
        basis = f"{len(val):,} training rows, held out and then trained on too"

    ids = ratings.Ids.among([train, val, test])
    sides = ids.sides(folder) if options.profile_totals else ids.sides(folder).without_totals()
    graded, asked = (ids.encode(table.select(ID_PAIR)) for table in (val, test))
    data = _data(ids.encode(train), pl.concat([graded, asked]), sides)
    final = data if refit is None else _data(ids.encode(refit), asked, sides)
    has_totals = sides.users[REVIEW_COUNT].count() or sides.businesses[REVIEW_COUNT].count()
    return Competition(
        graded=ratings.ask(data, graded, ids),
        truth=val[STARS].to_numpy(),
        resampler=LikeRows(len(test)),
        basis=basis,
        test=ratings.ask(final, asked, ids),
        format=RatingsFormat(test),
        describe=partial(ratings.known_cases, data),
        known_ids=train.select(ID_PAIR),
        tuning_rows=partial(_tuning_rows, data),
        comparison_rows=partial(random_rows, len(train), COMPARISON_SHARE, options.seed),
        training_digest=partial(ratings.training_digest, data, ids),
        notes=[*([TOTALS_NOTE] if has_totals else []), *ratings.unknown_profiles(sides)],
    )


def _data(known: pl.DataFrame, pairs: pl.DataFrame, sides: Sides) -> RatingData:
    return RatingData(known, pairs.unique(maintain_order=True), sides)


def _test_file(folder: Path, options: Options) -> Path:
    return options.test or require(folder, *STARS_TEST_FILES)


def _with_reviews(train: pl.DataFrame, folder: Path) -> pl.DataFrame:
    """Add each rating's day and words. Reviews of other pairs are left unused."""
    if not (path := find(folder, "review_train")):
        return train
    keys = [*ID_PAIR, STARS]
    reviews = read_reviews(path, ratings.texts_wanted(folder), dates_required=False)
    reviews = reviews.unique(keys, keep="first").select(
        *keys, TEXT, pl.col(TIME).dt.epoch("d").cast(pl.Int32).alias(DAY)
    )
    return with_words(train.join(reviews, on=keys, how="left", maintain_order="left"))


def _tuning_rows(data: RatingData, seed: int) -> tuple[Integers, Integers]:
    """Search on each active user's latest review; check on random rows, as the test rows are."""
    check = random_rows(len(data.known), CHECK_SHARE, seed)
    rest = np.delete(np.arange(len(data.known)), check)
    shuffled = np.random.default_rng(seed).permutation(len(rest))
    reviews = data.known[rest].with_columns(shuffled=shuffled)
    dated = DAY in reviews and reviews[DAY].count()
    return rest[last_reviews(reviews, USER, [DAY, BUSINESS] if dated else ["shuffled"])], check


TASK = Task(
    name="stars",
    load=load,
    format=lambda folder, options: RatingsFormat(read_pairs(_test_file(folder, options))),
    answers=lambda folder: RatingAnswers(read_ratings(require(folder, "yelp_val"))),
    predictors=PREDICTORS,
    baseline="bias",
    stackers=STACKERS,
    builders=RATING_BUILDERS,
    presets=ratings.PRESETS,
)
