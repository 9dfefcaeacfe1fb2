from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from features.builders.top_k import graph, history
from features.builders.top_k.side_columns import SideColumns
from features.log_leakage import fields_from_log
from features.sides import Field


def pairs(*rows):
    return pl.DataFrame(rows, {"user": pl.Int32, "item": pl.Int32}, orient="row")


def described(log, side, **columns):
    table = log.sides.table(side).with_columns(pl.Series(n, [*v, None]) for n, v in columns.items())
    fields = tuple(Field(side, name, "columns") for name in columns)
    return replace(log, sides=replace(log.sides.with_table(side, table), fields=fields))


def test_paths_count_what_the_items_users_share_with_this_one(log_of):
    log = log_of([[0, 1], [0, 1, 2], [1, 2], [2, 3]])
    found = graph.path_columns(log, pairs((0, 2), (0, 3), (3, 1)))
    assert found["sharers"].tolist() == [2, 0, 2]
    assert found["shared"].tolist() == [3, 0, 2]
    assert found["top_cosine"] == pytest.approx([2 / 6**0.5, 0, 1 / 2])


def test_a_place_is_measured_from_those_of_the_users_items_that_have_one(log_of):
    log = described(
        log_of([[0, 1], [1]], items=4), "item", lat=[50.0, None, 50.1, 51.0], lon=[8.0, None, 8, 8]
    )
    nearest = SideColumns("item")(log, pairs((0, 2), (0, 3), (0, 1), (1, 2)))["place.nearest"]
    assert (nearest * 4).to_list() == pytest.approx(
        [11.12, 111.2, np.nan, np.nan], 0.01, nan_ok=True
    )


def test_affinity_is_the_share_of_the_users_items_with_that_label(log_of):
    log = described(log_of([[0, 1, 2]], items=5), "item", kind=["a", "a", "b", "a", "b"])
    found = SideColumns("item")(log, pairs((0, 3), (0, 4)))
    assert found["kind.affinity"].to_list() == pytest.approx([2 / 3, 1 / 3])


def test_friends_who_had_the_item_count(log_of):
    log = described(log_of([[0], [1], [1], [2]]), "user", friends=[[1], [0], [], []])
    found = SideColumns("user")(log, pairs((0, 1), (0, 2)))
    assert found["friends.affinity"].to_list() == [0.5, 0]


def test_repeats_are_counted_only_where_they_may_be_listed(log_of):
    log, asked = log_of([[0, 0, 1], [2]], repeats=True), pairs((0, 0), (0, 2))
    assert history.repeats(log, asked)["times"].to_list() == [2, None]
    assert history.repeats(replace(log, repeats=False), asked).is_empty()


def test_a_column_that_was_counted_from_the_log_is_found_out(log_of):
    rng = np.random.default_rng(0)
    log = log_of([rng.geometric(0.06, 20).clip(max=49) for _ in range(60)], items=50)
    counts = log.counts("item", log.known)[:-1]
    log = described(log, "item", share=np.log1p(counts), price=counts + rng.normal(0, 40, 50))
    assert [field.column for field in fields_from_log(log.known, log.sides)] == ["share"]
