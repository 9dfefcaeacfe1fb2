"""The answers of a top-k task, and how any tool's lists are lined up with them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from features.arrays import Flags, Floats
from features.columns import ITEM, ITEM_ID, RATING, USER, USER_ID
from features.errors import InputError
from features.folder.id_lists import holds_lists
from features.folder.layout import Layout
from features.folder.settings import MOST_LISTED, Section, cutoff_of
from features.folder.source import Source
from features.ids import Ids
from features.matrices import Sparse, padded, sparse
from features.read.cells import only
from validation.cases import Cases
from validation.metrics import Metric
from validation.ranking import ranking_metrics
from validation.submissions import lists_column, read_lists


@dataclass(frozen=True, eq=False)
class ListAnswers:
    """`pairs` has `user_id` and `item_id`. `like` is how the competition names those columns."""

    pairs: pl.DataFrame
    metric: str
    like: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def ids(self) -> dict[str, Ids]:
        users, items = (self.pairs[name].unique(maintain_order=True) for name in (USER_ID, ITEM_ID))
        return {USER: Ids(USER, users), ITEM: Ids(ITEM, items)}

    @cached_property
    def truth(self) -> Sparse:
        users, items = (ids.encode(self.pairs[ids.column]) for ids in self.ids.values())
        return sparse(users, items, (len(self.ids[USER]), len(self.ids[ITEM]))).sign()

    @property
    def cases(self) -> Cases:
        return Cases.plain(np.arange(len(self.ids[USER])))

    @property
    def metrics(self) -> tuple[Metric, ...]:
        return tuple(ranking_metrics(cutoff_of(self.metric) or 1, self.metric))

    def line_up(self, submission: Path) -> tuple[Any, Flags]:
        """An id that comes again keeps its place in the list, and is a miss there."""
        rows, k = read_lists(submission, self.like), cutoff_of(self.metric) or 1
        users, items = (ids.find(rows[ids.column]) for ids in self.ids.values())
        coded = pl.DataFrame([users, only(items, rows.to_struct().is_first_distinct())])
        coded, size = coded.drop_nulls(USER), len(self.ids[USER])
        return padded(coded[USER], coded[ITEM], (size, k)), np.isin(np.arange(size), coded[USER])

    def course_figures(self, predictions: Floats, scores: Mapping[str, float]) -> dict[str, Any]:
        return {}


def holds_ranked(path: Path) -> bool:
    """Whether its rows end in lists, or are pairs with a rank."""
    with suppress(InputError):  # Whoever reads it in earnest names the fault.
        source = Source.open(path, Section(), None)
        columns = source.columns
        if columns.named("rank") and columns.has(ITEM):
            return set(columns.usual(RATING)) <= {"score"}
        # Beside ratings or items, a column of words is a date or a review.
        lists = lists_column(source, columns.usual(USER))
        others = replace(columns, names=[name for name in columns.names if name != lists])
        if columns.has(RATING) or others.usual(RATING) or others.has(ITEM) or not others.names:
            return False
        return holds_lists(next(source.file.blocks([lists]))[lists])
    return False


def file_lists(path: Path, submission: Path, metric: str | None) -> ListAnswers:
    """With no `metric`, it is MAP over the length of the submission's lists."""
    pairs = read_lists(path, {}).drop_nulls()
    if pairs.is_empty():
        raise InputError.at(path, None, "holds no answers")
    if not cutoff_of(metric):
        lengths = read_lists(submission, {})[USER_ID].unique_counts().to_numpy()
        metric = f"map@{min(lengths.max(initial=1), MOST_LISTED)}"
    return ListAnswers(pairs, str(metric))


def folder_lists(layout: Layout, metric: str) -> ListAnswers:
    """The test table's items, if it has any. The validation table's train the lists."""
    like, split = layout.sources["train"][0].roles.columns, layout.settings.split
    tests = [source.with_roles([USER, ITEM], like, split) for source in layout.sources["test"]]
    if not tests or not all(source.roles.has_pair for source in tests):
        cause = "holds no answers: it has no test table with items. Name a file of answers"
        raise InputError.at(layout.folder, None, cause)
    return ListAnswers(pl.concat(source.read() for source in tests), metric, like)
