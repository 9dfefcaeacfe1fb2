"""User profiles and friendships."""

from pathlib import Path

import polars as pl

from features.columns import USER
from features.ids import Ids
from features.read.cells import Kind, convert, only
from features.yelp.fields import AVERAGE_STARS, REVIEW_COUNT, USER_SCHEMA
from features.yelp.profiles import known_rows, require_profiles, spread, without_repeats
from features.yelp.values import AVERAGE, COUNT, DATE

_VOTES = ("useful", "funny", "cool")
_COMPLIMENTS = [
    f"compliment_{kind}"
    for kind in "cool cute funny hot list more note photos plain profile writer".split()  # noqa: SIM905
]
_NONE = ["", "None", "null"]


def _words(cells: pl.Series) -> pl.DataFrame:
    """Each `word` of lists or joined strings, and its `row`. No word holds a comma or a quote."""
    bare = cells.str.replace_all(r"""([\[ ])u'""", "$1'").str.strip_chars("[]")
    long = bare.str.split(",").to_frame("word").with_row_index("row").explode("word")
    word = pl.col("word")
    return long.with_columns(word.str.strip_chars(" \"'")).filter(~word.is_in(_NONE))


def _by_row(words: pl.DataFrame, height: int, **summaries: pl.Expr) -> pl.DataFrame:
    """Summaries of each row's words, null where it has none."""
    rows = pl.select(row=pl.int_range(height, dtype=pl.UInt32))
    found = words.group_by("row").agg(**summaries)
    return rows.join(found, "row", how="left", maintain_order="left").drop("row")


def _years(cells: pl.Series) -> pl.Series:
    # Releases since 2021 write 2020 as "20,20".
    words = _words(cells.str.replace(r"\b20, ?20\b", "2020"))
    years = words.with_columns(year=pl.col("word").str.extract(r"^(\d{4})(\.0)?$").cast(pl.Int32))
    year = pl.col("year")
    rows = _by_row(years, len(cells), years=year.unique().sort(), is_bad=year.has_nulls())
    return only(rows["years"].fill_null([]), ~rows["is_bad"].fill_null(False))


def _tallies(cell: pl.Series) -> pl.Series:
    tally = r"""u?["']\w+["']: ?("?-?\d+(\.0)?"?|null|None)"""
    return only(cell, cell.str.contains(rf"^\{{({tally}(, ?)?)*\}}$"))


_TALLIES = Kind("an object of whole numbers", _tallies)
_KINDS = {
    AVERAGE_STARS: AVERAGE,
    **dict.fromkeys((REVIEW_COUNT, "fans", *_VOTES, *_COMPLIMENTS), COUNT),
    "yelping_since": DATE,
    "elite": Kind("a list of years", _years),
    # Releases up to 2016 nest the votes and the compliments.
    "votes": _TALLIES,
    "compliments": _TALLIES,
}


def read_users(path: Path, users: Ids) -> dict[str, pl.DataFrame]:
    """The tables `users` and `friends`."""
    blocks = known_rows(path, users, [*_KINDS, "friends"])
    # Lists of friends are most of the file, so each block's shrink to codes at once.
    rows = without_repeats(path, users, (_code_friends(block, users) for block in blocks))
    counted = pl.col("friend_count").replace(0, None)
    require_profiles(path, users, rows.with_columns(counted))
    friends = rows.select(USER, friend="friends").sort(USER).explode("friend", keep_nulls=False)
    profiles = _profiles(convert(path, rows.drop("friends"), _KINDS))
    return {"users": spread(users, profiles, USER_SCHEMA), "friends": friends}


def _code_friends(rows: pl.DataFrame, users: Ids) -> pl.DataFrame:
    words = _words(rows["friends"])
    friends = words.with_columns(users.find(words["word"]))
    lists = _by_row(friends, rows.height, friends=pl.col(USER).drop_nulls(), friend_count=pl.len())
    return rows.with_columns(
        lists["friends"].list.unique().list.sort(),
        lists["friend_count"].fill_null(0).cast(pl.Float64),
    )


def _profiles(rows: pl.DataFrame) -> pl.DataFrame:
    def vote(name: str) -> pl.Expr:
        nested = pl.col("votes").str.extract(rf"{name}\W+?(-?\d+)").cast(pl.Float64)
        return pl.coalesce(name, nested)

    nested = pl.col("compliments").str.extract_all(r"-?[\d.]+").cast(pl.List(pl.Float64)).list.sum()
    has_flat = pl.any_horizontal(pl.col(_COMPLIMENTS).is_not_null())
    return rows.with_columns(
        *map(vote, _VOTES),
        compliments=pl.when(has_flat).then(pl.sum_horizontal(_COMPLIMENTS)).otherwise(nested),
        joined="yelping_since",
    )
