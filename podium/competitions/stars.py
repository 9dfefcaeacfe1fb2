"""`stars`: what rating does this user give this business? (USC DSCI 553)"""

from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from features.catalogue import Catalogue
from features.columns import DAY, ID_PAIR, PAIR, RATING, TEXT
from features.dataset import with_days
from features.read.finding import find
from features.tables import Tables
from features.words import with_words
from features.yelp.builders import YELP_BUILDERS
from features.yelp.coverage import why_not_covered
from features.yelp.fields import FIVE_STARS, TOTALS
from features.yelp.ratings import read_pairs, read_ratings, read_reviews
from features.yelp.sides import SIDE_TABLES, YelpSides
from features.yelp.totals import has_totals
from podium.competitions import yelp
from podium.competitions.competition import Competition, Split, existing, require
from podium.competitions.ratings import Ratings, training_digest
from podium.options import Options
from solution.ratings.kind import RATINGS
from validation.answers import StarAnswers
from validation.formats import RatingsFormat
from validation.metrics import MAE, RMSE
from validation.sampling import other_rows, random_rows
from validation.splitters.latest import RandomTunedOnLatest
from validation.splitters.splitter import HOLDOUT_SEED, HOLDOUT_SHARE

TEST_FILES = ("yelp_test", "yelp_val_in", "yelp_val")
TOTALS_NOTE = (
    "Profile averages and counts are used. They include the hidden ratings, which the competition "
    "allows; --no-profile-totals leaves them out."
)


def split(folder: Path, options: Options) -> Split:
    train_file, valid_file = require(folder, "yelp_train"), find(folder, "yelp_val")
    test_file, reviews_file = (
        options.test or find(folder, *TEST_FILES),
        find(folder, "review_train"),
    )
    train = _with_reviews(read_ratings(train_file), reviews_file, yelp.texts_wanted(folder))
    valid = read_ratings(valid_file) if valid_file else train.clear()
    test = read_pairs(test_file) if test_file else train.select(ID_PAIR).clear()
    sides = yelp.sides_for(folder, options, train, valid, test)

    tables = Tables(train, valid, test, None, None, yelp.NAMES, None, [])
    ratings = Ratings.of(tables, sides, FIVE_STARS, with_val=options.with_val)
    if options.profile_totals and TOTALS not in options.without:
        ratings = _with_covering_totals(ratings, sides)
    else:
        ratings = ratings.with_sides(sides.without_totals())
    made = ratings.split(
        RandomTunedOnLatest(), None, _digest(ratings), valid_file.name if valid_file else ""
    )
    dated = train[DAY].count() if reviews_file else 0
    roles = [
        (train_file, f"{len(train):,} training ratings"),
        (valid_file, f"{len(valid):,} validation ratings"),
        (test_file, f"{len(test):,} test pairs"),
        (reviews_file, f"dates of {dated:,} of the training ratings"),
    ]
    form = RatingsFormat(test) if test_file else None
    return replace(made, format=form, inputs=yelp.inputs(folder, roles, sides))


def _with_reviews(train: pl.DataFrame, path: Path | None, texts: int) -> pl.DataFrame:
    """Add each rating's day and words. Reviews of other pairs are left unused."""
    if not path:
        return train
    keys = [*ID_PAIR, RATING]
    reviews = with_days(read_reviews(path, texts, dates_required=False))
    reviews = reviews.unique(keys, keep="first").select(*keys, TEXT, DAY)
    return with_words(train.join(reviews, on=keys, how="left", maintain_order="left"))


def _with_covering_totals(ratings: Ratings, sides: YelpSides) -> Ratings:
    notes, data = [], ratings.data
    for side, who in zip(PAIR, ("users'", "businesses'"), strict=True):
        if not has_totals(data, side):
            continue
        if reason := why_not_covered(data, side, [ratings.test, ratings.valid]):
            sides = sides.without_totals([side])
            notes.append(f"The {who} profile averages and counts are not used: {reason}.")
        elif TOTALS_NOTE not in notes:
            notes.append(TOTALS_NOTE)
    return ratings.with_sides(sides, *notes)


def _digest(ratings: Ratings) -> str:
    """Of the rows that tuning may see: without a validation file, all but a fixed tenth."""
    known = ratings.data.known
    if ratings.valid.is_empty():
        known = known[other_rows(len(known), random_rows(len(known), HOLDOUT_SHARE, HOLDOUT_SEED))]
    return training_digest(ratings.data.sides.decode(known).with_columns(known[RATING]))


def _format(folder: Path, options: Options) -> RatingsFormat:
    return RatingsFormat(read_pairs(options.test or require(folder, *TEST_FILES)))


def _catalogue(folder: Path, options: Options) -> Catalogue:
    others = [*(find(folder, name) for name in (*TEST_FILES, "review_train")), options.test]
    return yelp.catalogue(folder, require(folder, "yelp_train"), others)


STARS = Competition(
    name="stars",
    kind=RATINGS,
    builders=YELP_BUILDERS,
    outputs={RMSE: "stars_submission.csv", MAE: "stars_mae_submission.csv"},
    files=partial(existing, ("yelp_train", *TEST_FILES, "review_train", *SIDE_TABLES)),
    split=split,
    format=_format,
    submissions=lambda folder, options: yelp.submissions(_format(folder, options)),
    answers=lambda folder: StarAnswers(read_ratings(require(folder, "yelp_val"))),
    catalogue=_catalogue,
    figures=yelp.figures,
)
