import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from validation.sampling import k_fold, last_rows, random_rows


@given(st.integers(1, 60), st.integers(2, 8), st.integers(0, 9))
def test_folds_part_the_rows_evenly(size, count, seed):
    folds = k_fold(size, count, seed)
    assert sorted(np.concatenate(folds)) == list(range(size))
    assert 1 <= min(map(len, folds)) >= max(map(len, folds)) - 1


def test_random_rows_follow_the_seed():
    assert len(set(random_rows(100, 0.1, 0))) == 10
    assert list(random_rows(100, 0.1, 0)) == list(random_rows(100, 0.1, 0))
    assert list(random_rows(100, 0.1, 0)) != list(random_rows(100, 0.1, 1))


def test_the_last_row_goes_by_day_then_id_in_byte_order_then_line():
    rows = [
        *[
            ("ties", 2, "b"),
            ("ties", 2, "Z"),
            ("ties", 2, "-z"),
            ("ties", 1, "z"),
            ("ties", 0, "z"),
        ],
        *[("twice", 3, "a"), ("twice", 3, "a"), *[("twice", 1, "z")] * 3],
        *[("inactive", 9, "a")] * 4,
    ]
    ratings = pl.DataFrame(rows, schema=["user", "day", "item"], orient="row")
    assert list(last_rows(ratings, "user", ["day", "item"])) == [0, 6]
