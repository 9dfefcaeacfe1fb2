"""What a user or business is like before any rating is seen, as blocks of a design matrix."""

from collections.abc import Container

import numpy as np
import polars as pl

from features.arrays import Floats
from features.builders.common import attach
from features.columns import BUSINESS, REVIEW_COUNT, USER
from features.data import RatingData
from features.matrices import Sparse, embed, mean_rows, membership, scale_rows, sparse, unit_rows

CELLS_PER_DEGREE = 50  # about two kilometres


def prior_blocks(
    data: RatingData, groups: Container[str], rank: int, seed: int
) -> dict[str, list[Sparse]]:
    """For each side, the non-empty blocks of the wanted feature groups. None of them uses stars."""
    reviewed = sparse(data.pairs[USER], data.pairs[BUSINESS], data.shape)
    links = {USER: reviewed, BUSINESS: Sparse(reviewed.T)}
    activity = {side: np.log1p(matrix.sum(axis=1)) for side, matrix in links.items()}
    damped = [np.asarray(matrix.sum(axis=1) + 3) ** -0.5 for matrix in links.values()]
    normalised = scale_rows(Sparse(scale_rows(links[BUSINESS], damped[1]).T), damped[0])
    tastes = embed(normalised, rank, seed)
    fame = _user_fame(data)
    friends = data.sides.friends

    blocks = {
        USER: [
            ("statistics", _standard(activity[USER])),
            ("profile", _standard(fame)),
            ("implicit", _standard(mean_rows(reviewed) @ activity[BUSINESS])),
            ("implicit", _standard(tastes[0])),
            ("implicit", unit_rows(reviewed)),
            ("friends", unit_rows(sparse(friends[USER], friends["friend"], (data.shape[0],) * 2))),
        ],
        BUSINESS: [
            ("statistics", _standard(activity[BUSINESS])),
            ("implicit", _standard(mean_rows(links[BUSINESS]) @ activity[USER])),
            ("implicit", _standard(tastes[1])),
            ("implicit", unit_rows(links[BUSINESS])),
            ("profile", _standard(mean_rows(links[BUSINESS]) @ np.nan_to_num(fame[:, :4]))),
            *_business_blocks(data),
        ],
    }
    return {
        side: [block for group, block in listed if group in groups and block.nnz]
        for side, listed in blocks.items()
    }


def _user_fame(data: RatingData) -> Floats:
    names = (REVIEW_COUNT, "useful", "funny", "cool", "fans", "compliments", "friend_count")
    logs = {name: pl.col(name).clip(0).log1p() for name in names}
    return data.sides.users.select(
        *logs.values(),
        pl.col("has_profile").cast(pl.Float64),
        funny_share=logs["funny"] - logs["useful"],
        cool_share=logs["cool"] - logs["useful"],
        elite=pl.col("elite").list.len().log1p(),
    ).to_numpy()


def _business_blocks(data: RatingData) -> list[tuple[str, Sparse]]:
    sides, businesses = data.sides, data.profiles(BUSINESS)

    def tagged(table: pl.DataFrame, label: pl.Expr) -> Sparse:
        labels = table.select(BUSINESS, label=label)
        return unit_rows(membership(labels[BUSINESS], labels["label"], len(businesses)))

    count = pl.col("count")
    shares = [
        (count.filter(pl.col("hour") // 4 == part).sum() / (count.sum() + 5)).alias(f"part_{part}")
        for part in range(6)
    ]
    busy = sides.checkins.group_by(BUSINESS).agg(count.sum().log1p(), *shares)
    busy = attach(businesses.select(BUSINESS), busy, BUSINESS).drop(BUSINESS).fill_null(0)
    cell = [(pl.col(axis) * CELLS_PER_DEGREE).floor() for axis in ("latitude", "longitude")]
    return [
        ("totals", _standard(businesses[REVIEW_COUNT].clip(0).log1p().to_numpy())),
        ("attributes", _standard(businesses["is_open"].cast(pl.Float64).to_numpy())),
        ("attributes", tagged(sides.attributes, pl.format("{}={}", "attribute", "value"))),
        ("checkins", _standard(busy.to_numpy())),
        ("categories", tagged(sides.categories, pl.col("category"))),
        ("chain", tagged(businesses, pl.col("name").str.to_lowercase())),
        ("place", tagged(businesses, pl.col("city"))),
        ("place", tagged(businesses, pl.format("{} {}", *cell))),
    ]


def _standard(numbers: Floats) -> Sparse:
    """Centred columns whose rows have length about one. Missing values become the mean."""
    table = np.ma.masked_invalid(numbers.reshape(len(numbers), -1))
    spread = table.std(axis=0).filled(0)
    varied = table[:, spread > 1e-6]
    scaled = (varied - varied.mean(axis=0)) / spread[spread > 1e-6] / max(varied.shape[1], 1) ** 0.5
    return Sparse(scaled.filled(0).astype(np.float32))
