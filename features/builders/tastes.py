"""How the user rated businesses like this one, and how their friends rated this one."""

import numpy as np
import polars as pl

from features.arrays import Floats
from features.builders.common import attach, shrunk_residual
from features.builders.profiles import common_flags
from features.columns import BUSINESS, PAIR, RESIDUAL, USER
from features.data import RatingData
from features.matrices import Sparse, mean_rows, membership, paired_dots, sparse, unit_rows

KILOMETRES_PER_DEGREE = 111.2


def categories(data: RatingData, pairs: pl.DataFrame) -> pl.DataFrame:
    """The commonest categories, how well they are rated, and the user's taste for them."""
    table = data.sides.categories
    if table.is_empty():
        return pairs.clear()
    tags = membership(table[BUSINESS], table["category"], data.shape[1])
    unit_tags = unit_rows(tags)
    residuals, counts = _rating_matrices(data)
    familiarity = paired_dots(counts @ unit_tags, unit_tags, pairs)
    level = mean_rows(tags) @ (mean_rows(Sparse(tags.T)) @ data.biases.business)
    return attach(
        pairs.with_columns(
            familiarity=familiarity,
            taste=paired_dots(residuals @ unit_tags, unit_tags, pairs) / (familiarity + 2),
            level=level[pairs[BUSINESS].to_numpy()],
        ),
        common_flags(table.rename({"category": "label"})),
        BUSINESS,
    )


def chain(data: RatingData, pairs: pl.DataFrame) -> pl.DataFrame:
    """Businesses of one name: how many, how well the others do, and the user's view of them."""
    return _among(data, pairs, pl.col("name").str.to_lowercase())


def place(data: RatingData, pairs: pl.DataFrame) -> pl.DataFrame:
    """Where the business is, how its city is rated, and how far the user has come."""
    where = data.profiles(BUSINESS).select(BUSINESS, "latitude", "longitude")
    homes = (
        attach(data.pairs, where, BUSINESS)
        .group_by(USER)
        .agg(pl.col("latitude", "longitude").median().name.prefix("home_"))
    )
    north = pl.col("latitude") - pl.col("home_latitude")
    east = (pl.col("longitude") - pl.col("home_longitude")) * pl.col("latitude").radians().cos()
    return (
        attach(attach(_among(data, pairs, pl.col("city")), where, BUSINESS), homes, USER)
        .with_columns(kilometres=(north**2 + east**2).sqrt() * KILOMETRES_PER_DEGREE)
        .drop("home_latitude", "home_longitude")
    )


def friends(data: RatingData, pairs: pl.DataFrame) -> pl.DataFrame:
    """Friends' ratings of the business, and how generous the friends are."""
    table = data.sides.friends
    if table.is_empty():
        return pairs.clear()
    links = sparse(table[USER], table["friend"], (data.shape[0],) * 2)
    residuals, counts = (Sparse(matrix.T) for matrix in _rating_matrices(data))
    raters = paired_dots(links, counts, pairs)
    users = pairs[USER].to_numpy()
    return pairs.with_columns(
        raters=raters,
        residual=paired_dots(links, residuals, pairs) / (raters + 2),
        count=np.diff(links.indptr)[users],
        bias=(mean_rows(links) @ data.biases.user)[users],
    )


def _rating_matrices(data: RatingData) -> tuple[Sparse, Sparse]:
    """Users by businesses: the sums of the residuals, and their counts."""
    users, businesses = (data.known[side] for side in PAIR)
    return (
        sparse(users, businesses, data.shape, data.residuals[RESIDUAL]),
        sparse(users, businesses, data.shape),
    )


def _among(data: RatingData, pairs: pl.DataFrame, label: pl.Expr) -> pl.DataFrame:
    """Features of the group of businesses that share this one's `label`."""
    biases: Floats = data.biases.business
    groups = data.profiles(BUSINESS).select(BUSINESS, group=label.rank("dense"), bias=biases)
    size, bias = pl.len().over("group"), pl.col("bias")
    groups = groups.drop_nulls().select(
        BUSINESS, "group", size=size, level=(bias.sum().over("group") - bias) / (size + 1)
    )
    views = (
        data.residuals.select(*PAIR, RESIDUAL)
        .join(groups.select(BUSINESS, "group"), on=BUSINESS, maintain_order="left")
        .group_by(USER, "group")
        .agg(familiarity=pl.len(), taste=shrunk_residual(2))
    )
    return attach(attach(pairs, groups, BUSINESS), views, USER, "group").drop("group")
