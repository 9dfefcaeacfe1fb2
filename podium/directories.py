"""Reading a folder for a top list. Nothing is held out, and of the side tables only one is read."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from features.builders.common import attach
from features.columns import AVERAGE_STARS, BUSINESS, BUSINESS_ID, PAIR, STARS, USER, USER_ID
from features.directory import Directory
from features.errors import InputError
from features.matrices import Sparse, sparse
from features.read.businesses import read_businesses
from features.read.cells import ID, convert
from features.read.files import find
from features.read.matrix import read_matrix, read_names
from features.read.profiles import Codes
from features.read.ratings import read_pairs, read_ratings
from features.read.table import read_blocks
from features.sides import BUSINESS_SCHEMA, Sides
from podium.options import Options
from podium.tasks import STARS_TEST_FILES, detect, require
from podium.tasks.ratings import Ids

LEAST_LIKED_STARS = 3


def read_directory(folder: Path, options: Options) -> Directory:
    return _READERS[detect(folder, options.task)](folder, options)


def _visits(folder: Path, options: Options) -> Directory:
    path = require(folder, "user-business")
    # Published answers have six decimals, which single precision does not reach.
    matrix = Sparse(read_matrix(path), dtype=np.float64)
    users, columns = matrix.shape
    if not users:
        raise InputError.at(path, None, "is empty")
    names_file = find(folder, "business")
    names = read_names(names_file) if names_file else [None] * columns
    if names_file and len(names) != columns:
        cause = f"has {len(names):,} names, but {path.name} has {columns:,} columns"
        raise InputError.at(names_file, None, cause)
    businesses = pl.DataFrame({BUSINESS_ID: np.arange(columns) + 1}).with_columns(
        pl.Series("name", names, pl.String),
        pl.lit(None, pl.String).alias("city"),
        pl.lit(None, pl.Float64).alias(AVERAGE_STARS),
    )
    return Directory(pl.Series(np.arange(users) + 1), businesses, matrix, matrix)


def _stars(folder: Path, options: Options) -> Directory:
    others = [find(folder, name) for name in (*STARS_TEST_FILES, "review_train")]
    return _ratings(folder, require(folder, "yelp_train"), [*others, options.test])


def _last_review(folder: Path, options: Options) -> Directory:
    return _ratings(folder, require(folder, "review"), [options.test])


def _ratings(folder: Path, ratings_file: Path, pair_files: list[Path | None]) -> Directory:
    """A pair whose stars are secret still tells that the user went there."""
    ratings = read_ratings(ratings_file)
    if ratings.is_empty():
        raise InputError.at(ratings_file, None, "has no ratings")
    rows = pl.concat([ratings, *map(read_pairs, filter(None, pair_files))], how="diagonal")
    ids, sides = _profiles(find(folder, "business"), Ids.among([rows]))
    pairs = ids.encode(rows).group_by(PAIR, maintain_order=True).agg(pl.mean(STARS))
    liked = pairs.filter((pl.col(STARS) >= LEAST_LIKED_STARS).fill_null(True))
    shape = len(ids.users), len(ids.businesses)

    businesses = sides.businesses.with_row_index(BUSINESS)
    businesses = attach(businesses, pairs.group_by(BUSINESS).agg(pl.mean(STARS)), BUSINESS)
    return Directory(
        ids.users,
        businesses.select(BUSINESS_ID, "name", "city", pl.coalesce(AVERAGE_STARS, STARS)),
        sparse(pairs[USER], pairs[BUSINESS], shape),
        sparse(liked[USER], liked[BUSINESS], shape).astype(np.float64),
        _traits(sides),
    )


def _profiles(path: Path | None, ids: Ids) -> tuple[Ids, Sides]:
    """A business that nobody has rated yet is in the directory too."""
    no_users = pl.DataFrame(schema={USER_ID: pl.String})
    if path is None:
        blank = Codes(BUSINESS_ID, BUSINESS, ids.businesses).spread(None, BUSINESS_SCHEMA)
        return ids, Sides(no_users, blank)
    listed = [
        convert(path, block, {BUSINESS_ID: ID}, required=[BUSINESS_ID])[BUSINESS_ID]
        for block in read_blocks(path, [BUSINESS_ID])
    ]
    ids = Ids(ids.users, pl.concat([ids.businesses, *listed]).unique().sort())
    tables = read_businesses(path, Codes(BUSINESS_ID, BUSINESS, ids.businesses))
    return ids, Sides(no_users, **tables)


def _traits(sides: Sides) -> pl.DataFrame:
    profiles = sides.businesses.with_row_index(BUSINESS)
    tables = [
        sides.categories.select(BUSINESS, trait="category"),
        sides.attributes.select(BUSINESS, trait=pl.format("{}={}", "attribute", "value")),
        profiles.select(BUSINESS, trait=pl.format("City={}", "city")),
        profiles.filter(~pl.col("is_open")).select(BUSINESS, trait=pl.lit("Closed")),
    ]
    return pl.concat(tables, how="vertical_relaxed").drop_nulls().unique(maintain_order=True)


_READERS: dict[str, Callable[[Path, Options], Directory]] = {
    "visits": _visits,
    "stars": _stars,
    "last-review": _last_review,
}
