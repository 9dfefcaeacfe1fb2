"""Tips, and their sentiment by a lexicon learnt from the known ratings."""

import numpy as np
import polars as pl

from features.builders.common import attach, both_sides
from features.columns import DAY, PAIR, RATING, WORDS
from features.dataset import Dataset, per_dataset
from features.words import word_matrix
from features.yelp.sides import YelpSides

LEXICON_SHRINKAGE = 30


def tips(data: Dataset, pairs: pl.DataFrame) -> pl.DataFrame:
    """How many tips each side has, and how many this user left at this business."""
    if (table := _tips(data)).is_empty():
        return pairs.clear()
    own = _own_tips(table.select(*PAIR, DAY), pairs).group_by(pairs.columns).len("own")
    return attach(both_sides(pairs, lambda side: _counts(data, side)), own, *pairs.columns)


def lexicon(data: Dataset, pairs: pl.DataFrame) -> pl.DataFrame:
    """The sentiment of the user's own tips on the business, and of all that each side has."""
    if _tips(data).is_empty():
        return pairs.clear()
    own = _own_tips(_scored(data), pairs).group_by(pairs.columns).agg(own=pl.mean("sentiment"))
    return attach(both_sides(pairs, lambda side: _sentiments(data, side)), own, *pairs.columns)


def _tips(data: Dataset) -> pl.DataFrame:
    assert isinstance(data.sides, YelpSides), "only a Yelp folder has these feature groups"
    return data.sides.tips


@per_dataset
def _counts(data: Dataset, side: str) -> pl.DataFrame:
    return _tips(data).group_by(side).agg(pl.len(), pl.sum("likes"))


@per_dataset
def _sentiments(data: Dataset, side: str) -> pl.DataFrame:
    return _scored(data).group_by(side).agg(pl.sum("sentiment") / (pl.len() + 2))


@per_dataset
def _scored(data: Dataset) -> pl.DataFrame:
    table = _tips(data)
    # A tip teaches too, when its author's rating of that business is known.
    rated = table.join(data.known.select(*PAIR, RATING), on=PAIR, maintain_order="left")
    reviews = data.known.drop_nulls(WORDS) if WORDS in data.known else rated.clear()
    lessons = pl.concat([part.select(WORDS, RATING) for part in (rated, reviews)])
    taught = word_matrix(lessons[WORDS])
    surprise = lessons[RATING].to_numpy() - data.biases.mean
    valence = (surprise @ taught) / (taught.sum(axis=0) + LEXICON_SHRINKAGE)
    words = word_matrix(table[WORDS])
    sentiment = (words @ valence) / np.sqrt(np.diff(words.indptr) + 2)
    return table.select(*PAIR, DAY).with_columns(sentiment=sentiment)


def _own_tips(table: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """Each pair's tips. Where the pair has a day, later tips would come from the future."""
    own = pairs.join(table.rename({DAY: "written"}), on=PAIR, maintain_order="left_right")
    return own.filter(pl.col("written") < pl.col(DAY)) if DAY in pairs else own
