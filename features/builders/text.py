"""Tips, and their sentiment by a lexicon learnt from the known ratings."""

import numpy as np
import polars as pl

from features.builders.common import attach, both_sides
from features.columns import BUSINESS, DAY, PAIR, STARS, USER, WORDS
from features.data import RatingData
from features.words import word_matrix

LEXICON_SHRINKAGE = 30


def tips(data: RatingData, pairs: pl.DataFrame) -> pl.DataFrame:
    """How many tips each side has, and how many this user left at this business."""
    table = data.sides.tips
    if table.is_empty():
        return pairs.clear()
    counts = both_sides(
        pairs, lambda side: table.group_by(side).agg(pl.len(), pl.col("likes").sum())
    )
    own = _own_tips(table.select(*PAIR, DAY), pairs).group_by(pairs.columns).len("own")
    return attach(counts, own, *pairs.columns)


def lexicon(data: RatingData, pairs: pl.DataFrame) -> pl.DataFrame:
    """The sentiment of the user's own tips on the business, and of all that each side has."""
    table = data.sides.tips
    if table.is_empty():
        return pairs.clear()
    # A tip teaches too, when its author's rating of that business is known.
    rated = table.join(data.known.select(*PAIR, STARS), on=PAIR, maintain_order="left")
    reviews = data.known.drop_nulls(WORDS) if WORDS in data.known else rated.clear()
    lessons = pl.concat([part.select(WORDS, STARS) for part in (rated, reviews)])
    taught = word_matrix(lessons[WORDS])
    surprise = lessons[STARS].to_numpy() - data.biases.mean
    valence = (surprise @ taught) / (taught.sum(axis=0) + LEXICON_SHRINKAGE)

    words = word_matrix(table[WORDS])
    scored = table.select(*PAIR, DAY).with_columns(
        sentiment=(words @ valence) / np.sqrt(np.diff(words.indptr) + 2)
    )
    sentiment = pl.col("sentiment")
    own = _own_tips(scored, pairs).group_by(pairs.columns).agg(own=sentiment.mean())
    overall = both_sides(
        pairs, lambda side: scored.group_by(side).agg(sentiment.sum() / (pl.len() + 2))
    )
    return attach(overall, own, *pairs.columns)


def _own_tips(table: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """Each pair's tips. Where the pair has a day, later tips would come from the future."""
    own = pairs.join(
        table.rename({DAY: "written"}), on=(USER, BUSINESS), maintain_order="left_right"
    )
    return own.filter(pl.col("written") < pl.col(DAY)) if DAY in pairs else own
