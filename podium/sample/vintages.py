"""How two releases of the Yelp dataset spell the same values."""

from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class Vintage:
    date_format: str
    stars_type: type[pl.DataType]
    tip_likes: str
    elite_separator: str
    never_elite: str
    attribute_word: str  # a template
    dated_checkins: bool


ROUND_12 = Vintage(
    date_format="%Y-%m-%d",
    stars_type=pl.Int64,
    tip_likes="likes",
    elite_separator=", ",
    never_elite="None",
    attribute_word="{}",
    dated_checkins=False,
)
ROUND_13 = Vintage(
    date_format="%Y-%m-%d %H:%M:%S",
    stars_type=pl.Float64,
    tip_likes="compliment_count",
    elite_separator=",",
    never_elite="",
    attribute_word="u'{}'",
    dated_checkins=True,
)
