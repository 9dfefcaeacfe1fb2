"""The data of `visits`: who goes out how much, and where."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from features.read.finding import find
from features.read.matrix import read_names
from features.visit_data import VisitData
from podium.reporting.content import Bars, Block, Omitted
from podium.reporting.shares import spread

MOST_NAMES = 10
TRAINING = "In the training matrix, the erased columns included."


def describe(data: VisitData, folder: Path) -> Iterator[Block]:
    activity = (data.target.sum(axis=1) + data.visible.sum(axis=1)).astype(int)
    visitors = np.concatenate([data.target.sum(axis=0), data.visible.sum(axis=0)]).astype(int)
    yield spread(activity, "users", "visits", TRAINING)
    yield spread(visitors, "businesses", "visitors", TRAINING)
    yield _most_visited(data, folder, len(visitors))
    yield Omitted("Missing values and mean ratings", "this task has no profiles and no ratings")


def _most_visited(data: VisitData, folder: Path, columns: int) -> Block:
    path = find(folder, "business")
    names = read_names(path) if path else []
    if len(names) != columns:
        reason = f"the folder has {len(names):,} business names for {columns:,} columns"
        return Omitted("The most visited businesses", reason)
    shares = data.target.mean(axis=0)
    top = np.argsort(-shares, kind="stable")[:MOST_NAMES]
    return Bars(
        title=f"{names[top[0]]} leads the erased businesses: {shares[top[0]]:.1%} of users went",
        x_label="Share of training users",
        y_label="Business",
        labels=[names[column] for column in top],
        series={"visited": shares[top].tolist()},
        style=".1%",
    )
