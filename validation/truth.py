"""Read the answers that a file or a described folder holds."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from features.columns import RATING
from features.errors import InputError
from features.folder.layout import Layout
from features.folder.matching import read_ids
from features.folder.predictions import RowKeys, open_scored
from features.folder.reading import read_rows, read_test
from features.folder.settings import Section
from features.folder.source import Source
from features.folder.values import COLUMNS
from features.read.header import SEPARATORS, column_key
from features.read.matrix import is_matrix, read_matrix
from validation.answers import Answers, RatingAnswers, StarAnswers, VisitAnswers

_YELP_COLUMNS = {"user": "userid", "item": "businessid", "rating": "stars"}


def file_answers(path: Path) -> Answers:
    """A 0/1 matrix, or a table with ratings under a usual name or in its last column."""
    if is_matrix(path):
        return VisitAnswers(read_matrix(path).astype(float))
    source = open_scored(path, Section(), {}, {}, is_truth=True)
    named = source.roles.columns
    is_yelp = {role: column_key(name) for role, name in named.items()} == _YELP_COLUMNS
    rows = source.read((1, 5) if is_yelp else None)
    if rows.is_empty():
        raise InputError.at(path, None, "holds no answers")
    if is_yelp:
        return StarAnswers(rows)
    ids = [name for name in source.columns.names if name != named["rating"]]
    return RatingAnswers(rows, keys=RowKeys(read_ids([source], ids) if ids else None, named))


def folder_answers(layout: Layout) -> Answers:
    """The validation table's ratings, or without one the test table's, if it has real ones."""
    sources, split = layout.sources, layout.settings.split
    if sources["valid"]:
        # Only pairs name these rows: a file's row ids would be the test's.
        rows, _ = read_rows(sources["valid"], "", layout.settings.scale)
        return RatingAnswers(rows, keys=_keys(layout, is_ordered=False), metric=layout.metric)
    like = sources["train"][0].roles.columns
    tests = [source.with_roles([*COLUMNS], like, split) for source in sources["test"]]
    if not tests or any("rating" not in source.roles.columns for source in tests):
        cause = "holds no answers: it has no validation table, and no ratings in a test table"
        raise InputError.at(layout.folder, None, cause)
    rows, _ = read_test(tests, sources["sample"])
    if rows[RATING].n_unique() < 2:
        raise InputError.at(tests[0].path, None, "holds no answers: its ratings are all alike")
    return RatingAnswers(rows, keys=test_keys(layout, tests), metric=layout.metric)


def test_keys(layout: Layout, tests: Sequence[Source]) -> RowKeys:
    """The ways in which a file may name the rows to hand in."""
    samples = layout.sources["sample"]
    ids = samples[0].columns.names if samples else tests[0].id_columns()
    return _keys(layout, read_ids(samples or tests, ids) if ids else None)


def _keys(layout: Layout, ids: pl.DataFrame | None = None, is_ordered: bool = True) -> RowKeys:
    like, section = layout.sources["train"][0].roles.columns, layout.settings.sample
    if section.separator in SEPARATORS:  # Another tool's file may use any of these.
        section = replace(section, separator=None)
    return RowKeys(ids, like, layout.settings.split, section, is_ordered=is_ordered)
