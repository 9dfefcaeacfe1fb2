"""What the two Yelp rating competitions share."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from features.arrays import Floats
from features.catalogue import Catalogue
from features.columns import ITEM, ITEM_ID, PAIR, USER, USER_ID
from features.dataset import Dataset
from features.errors import InputError
from features.folder.predictions import RowKeys
from features.ids import Ids
from features.log import Log
from features.read.finding import find
from features.tables import Names
from features.yelp.businesses import read_business_ids
from features.yelp.fields import BUSINESS_ID, FIVE_STARS, STARS
from features.yelp.ratings import read_pairs, read_ratings
from features.yelp.raw import read_raw
from features.yelp.sides import BUSINESS_TABLES, SIDE_TABLES, YelpSides, read_sides
from podium.competitions.competition import passed_over
from podium.options import Options
from validation.course import star_figures
from validation.formats import RatingsFormat
from validation.submissions import Reader, submitted_ratings

NAMES = Names(USER_ID, BUSINESS_ID, STARS, "date")
LEXICON_REVIEWS = 40_000


def texts_wanted(folder: Path) -> int:
    """Review text only teaches the lexicon that scores tips."""
    return LEXICON_REVIEWS if find(folder, "tip") else 0


def sides_for(folder: Path, options: Options, *tables: pl.DataFrame | None) -> YelpSides:
    users, items = (Ids.among(side, tables) for side in PAIR)
    sides = read_sides(folder, users, items)
    return replace(sides, raw=read_raw(folder, users, items)) if options.has_own_code else sides


def inputs(folder: Path, roles: Iterable[tuple[Path | None, str]], sides: YelpSides) -> list[str]:
    """A line for each file: the rating files with their `roles`, and then the side tables."""
    users, items = (sides.have_profiles(side) for side in PAIR)
    matched = (
        f"profiles of {users.sum():,} of the {len(users):,} users",
        f"profiles of {items.sum():,} of the {len(items):,} businesses",
        f"attributes of {sides.attributes[ITEM].n_unique():,} of the businesses",
        f"hours of {sides.hours[ITEM].n_unique():,} of the businesses",
        f"check-ins at {sides.checkins[ITEM].n_unique():,} of the businesses",
        f"{len(sides.tips):,} tips by these users or on these businesses",
        f"photos of {sides.photos[ITEM].n_unique():,} of the businesses",
    )
    read = [*roles, *zip((find(folder, name) for name in SIDE_TABLES), matched, strict=True)]
    return [
        *(f"{path.name}: {role}." for path, role in read if path),
        *passed_over(folder, (path for path, _ in read)),
        f"Scale: {FIVE_STARS}.",
    ]


def submissions(form: RatingsFormat) -> Reader:
    return partial(submitted_ratings, form.pairs, RowKeys(), (FIVE_STARS.low, FIVE_STARS.high))


def figures(truth: Floats, predictions: Floats, scores: dict[str, float]) -> dict[str, Any]:
    return star_figures(truth, predictions)


def catalogue(folder: Path, ratings_file: Path, pair_files: Iterable[Path | None]) -> Catalogue:
    """A pair whose stars are secret still tells that the user went there."""
    ratings = read_ratings(ratings_file)
    if ratings.is_empty():
        raise InputError.at(ratings_file, None, "has no ratings")
    pairs = pl.concat(
        [ratings.select(USER_ID, ITEM_ID).clear(), *map(read_pairs, filter(None, pair_files))]
    )
    # A business that nobody has rated yet is in the catalogue too.
    listed = read_business_ids(path) if (path := find(folder, "business")) else None
    users, items = Ids.among(USER, [ratings, pairs]), Ids.among(ITEM, [ratings, pairs, listed])
    sides = read_sides(folder, users, items, BUSINESS_TABLES)
    data = Dataset(sides.encode(ratings), sides.encode(pairs), sides, FIVE_STARS)
    return Catalogue.of(Log.of_likes(data), NAMES)
