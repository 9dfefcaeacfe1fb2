import numpy as np
import polars as pl
import pytest

from features.duplicates import copied_ratings, copied_rows, twins

ROWS = 400


@pytest.fixture
def ratings():
    rng = np.random.default_rng(0)
    users, items = np.divmod(rng.permutation(40 * 30)[:ROWS], 30)
    ids = pl.DataFrame({"user_id": users, "item_id": items}).cast(pl.String)
    return ids.with_columns(rating=rng.integers(1, 6, ROWS) * 1.0)


def copies(*parts):
    return np.flatnonzero(copied_ratings(pl.concat(parts))).tolist()


@pytest.mark.parametrize(
    ("rows", "copied"),
    [
        ("", ""),
        ("abcd", "...."),
        ("abcddcba", "....xxxx"),
        ("aabbccdd", ".x.x.x.x"),
        ("abcdaabcda", ".....xxxxx"),
        ("abcdefbcde", "......xxxx"),
        ("abcdefbcd", "........."),
        ("aaaaaaaab", "........."),
        ("abababab", "........"),
    ],
)
def test_a_repeated_file_or_stretch_is_told_from_rows_that_match_by_chance(rows, copied):
    found = copied_rows(pl.Series(list(rows), dtype=pl.String).hash())
    assert (len(found), found.sum()) == (len(rows), copied.count("x"))
    kept = [row for row, mark in zip(rows, copied, strict=True) if mark == "."]
    assert sorted(np.array(list(rows))[~found]) == sorted(kept)


@pytest.mark.parametrize("again", [ROWS, 50])
def test_rows_appended_again_are_copies_in_any_order(ratings, again):
    shuffled = ratings.sample(again, shuffle=True, seed=0)
    for part in (ratings.head(again), shuffled):
        assert copies(ratings, part) == list(range(ROWS, ROWS + again))


def test_repeat_visits_that_agree_half_of_the_time_are_kept(ratings):
    changed = (pl.col("rating") + pl.int_range(pl.len()) % 2 - 1) % 5 + 1
    assert copies(ratings, ratings.sample(100, shuffle=True, seed=0).with_columns(changed)) == []


def test_the_same_rating_on_another_day_is_kept(ratings):
    assert copies(*(ratings.with_columns(time=pl.datetime(2020, 1, day)) for day in (1, 2))) == []


def test_only_distinctive_rows_have_twins():
    distinctive = np.array([True, False, True, False, True])
    assert twins(pl.Series([9, 5, 9, 5, 1]), distinctive).tolist() == [0, 1, 0, 3, 4]
