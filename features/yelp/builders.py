"""The feature groups of a Yelp folder, by the names that `--without` takes."""

import numpy as np
import polars as pl

from features.builders.assemble import Builder
from features.builders.common import attach
from features.builders.groups import RATING_BUILDERS
from features.builders.side_columns import SideColumns
from features.columns import ITEM, USER
from features.dataset import Dataset, per_dataset
from features.yelp import tips, totals

KILOMETRES_PER_DEGREE = 111.2
PLACE = ["latitude", "longitude"]


def place(data: Dataset, pairs: pl.DataFrame) -> pl.DataFrame:
    """The columns that say where the business is, and how far the user has come."""
    if (columns := SideColumns("place")(data, pairs)).is_empty():
        return columns
    there = data.sides.items.select(PLACE)[pairs[ITEM]].to_numpy()
    north, east = (there - attach(pairs, _homes(data), USER).select(PLACE).to_numpy()).T
    degrees = np.hypot(north, east * np.cos(np.radians(there[:, 0])))
    return columns.with_columns(kilometres=degrees * KILOMETRES_PER_DEGREE)


@per_dataset
def _homes(data: Dataset) -> pl.DataFrame:
    visited = data.sides.items.select(PLACE)[data.pairs[ITEM]].with_columns(data.pairs[USER])
    return visited.group_by(USER).median()


def _columns(*groups: str) -> dict[str, Builder]:
    return {group: SideColumns(group) for group in groups}


YELP_BUILDERS: dict[str, Builder] = {
    "statistics": RATING_BUILDERS["statistics"],
    "implicit": RATING_BUILDERS["implicit"],
    "totals": totals.totals,
    "repeats": RATING_BUILDERS["repeats"],
    **_columns("profile", "attributes", "hours", "checkins", "photos", "categories", "chain"),
    "place": place,
    **_columns("friends"),
    "time": RATING_BUILDERS["time"],
    "tips": tips.tips,
    "lexicon": tips.lexicon,
}
