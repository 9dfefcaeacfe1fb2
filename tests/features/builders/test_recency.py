import math
from dataclasses import replace

import polars as pl
import pytest

from features.builders.recency import time

KNOWN = [(0, 0, 10, 5.0), (0, 1, 30, 3.0), (1, 0, 10, 1.0), (1, 2, 50, 2.0), (2, 2, 70, 4.0)]


def test_residuals_decay_with_the_days_apart_both_ways(dataset, built):
    data = dataset(KNOWN, [(0, 2, 20), (1, 1, 11)])
    found, residuals = built(time, data), data.residuals["residual"]
    weight = math.exp(-10 / 20)
    assert found["user_weight_20"] == pytest.approx(2 * weight)
    assert found["user_residual_20"] == pytest.approx(
        weight * residuals[:2].sum() / (2 * weight + 1)
    )
    assert (found["since_previous"], found["until_next"], found["previous_rating"]) == (10, 10, 5)


def test_a_pair_without_a_day_gets_each_sides_era(dataset, built):
    data = dataset(KNOWN, [(0, 2, 20)])
    found = built(time, replace(data, unlabelled=data.unlabelled.drop("day")))
    assert (found["user_first"], found["user_last"], found["item_middle"]) == (10, 30, 60)


def test_the_time_of_day_tells_what_was_rated_at_the_same_sitting(dataset, built):
    def at(rows, seconds):
        return rows.with_columns(time=pl.from_epoch(pl.col("day") * 86_400 + pl.Series(seconds)))

    data = dataset([(0, item, 10, item + 1.0) for item in range(4)], [(0, 4, 10)])
    known, asked = at(data.known, [60, 100, 100, 5000]), at(data.unlabelled, [100])
    found = built(time, replace(data, known=known, unlabelled=asked))
    assert (found["seconds_since"], found["seconds_until"]) == (40, 4900)
    means = [found[f"{when}_second_mean"] for when in ("previous", "same", "next")]
    assert (means, found["same_second_count"]) == ([1, 2.5, 4], 3)
    assert found["user_weight_40s"] == pytest.approx(2 + math.exp(-1))
