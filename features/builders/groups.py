"""The feature groups of any competition, by the names that `--without` takes."""

from typing import Final

from features.builders import ratings, recency, visits
from features.builders.assemble import Builder
from features.builders.side_columns import SideColumns
from features.builders.top_k import graph, history, side_columns
from features.columns import ITEM, USER

COLUMN_GROUPS: Final = {USER: "user-columns", ITEM: "item-columns"}

RATING_BUILDERS: dict[str, Builder] = {
    "statistics": ratings.statistics,
    "implicit": ratings.implicit,
    "repeats": ratings.repeats,
    "time": recency.time,
    **{group: SideColumns(group) for group in COLUMN_GROUPS.values()},
}

VISIT_BUILDERS: dict[str, Builder] = {
    "activity": visits.activity,
    "popularity": visits.popularity,
    "tastes": visits.tastes,
}

TOP_K_BUILDERS: dict[str, Builder] = {
    "degrees": graph.degrees,
    "paths": graph.paths,
    "spectral": graph.spectral,
    "time": history.time,
    "ratings": history.ratings,
    "repeats": history.repeats,
    **{group: side_columns.SideColumns(side) for side, group in COLUMN_GROUPS.items()},
}
