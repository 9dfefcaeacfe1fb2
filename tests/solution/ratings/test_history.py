"""What the history network is shown."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from solution.ratings.history.inputs import Inputs, profiles_of
from solution.ratings.history.tokens import Tokens

GROUPS = ("implicit", "time")


@pytest.fixture
def dated(rating_data):
    """User 0 gave item n the rating n + 1 on day n. It is asked about one more item, on `day`."""

    def dated(day):
        data = rating_data([(0, n, n + 1.0) for n in range(5)] + [(1, 5, 3.0)])
        known = data.known.with_columns(day=pl.col("item"))
        asked = pl.DataFrame({"user": [0], "item": [5], "day": [day]}).cast(pl.Int32)
        return replace(data, known=known, unlabelled=asked)

    return dated


def shown(data, rows=None, length=2):
    pairs = data.unlabelled if rows is None else data.queries(rows)
    tokens, _ = Tokens(data, "user", length, GROUPS, 0).describe(pairs, rows)
    return [(row[row[:, 0] == 1, 1] + 3).tolist() for row in tokens]


def test_where_the_test_follows_each_user_every_row_sees_only_its_latest_past(dated):
    assert shown(dated(9), np.arange(6)) == [[], [1], [1, 2], [2, 3], [3, 4], []]
    assert shown(dated(9)) == shown(dated(4)) == [[4, 5]]


def test_otherwise_a_row_sees_those_around_it_and_never_itself(dated):
    assert shown(dated(2), np.arange(6)) == [[2, 3], [1, 3], [2, 4], [3, 5], [3, 4], []]
    assert shown(dated(2)) == [[3, 4]]
    assert shown(dated(2), np.array([2]), length=9) == [[1, 2, 4, 5]]


def test_a_training_rows_own_rating_is_in_none_of_its_inputs(rating_data):
    rng = np.random.default_rng(0)
    # Many pairs repeat, and a repeat must not give the rating away through a mean.
    rows = [(*rng.integers(6, size=2).tolist(), float(rng.integers(1, 6))) for _ in range(80)]

    def inputs(own, far):
        # A stranger's rating makes up for the change, so that the overall mean stays.
        data, first = rating_data([(*rows[0][:2], own), *rows[1:], (9, 9, far)]), np.arange(1)
        described = Inputs(data, GROUPS, profiles_of(data, GROUPS, 0), 0)
        return described.describe(data.queries(first), first)

    for low, high in zip(inputs(1.0, 5.0), inputs(5.0, 1.0), strict=True):
        np.testing.assert_allclose(low, high, atol=1e-3)
