from datetime import date, datetime

import narwhals as nw
import numpy as np
import polars as pl
import pytest

from features.errors import InputError
from features.folder import from_frames, ids_as_given, ids_as_text, pairs_from_frame

RATINGS = {"userId": [1, 2], "movieId": [10, 20], "rating": [4.0, 2.5]}
ROWS = [("1", "10", 4.0), ("2", "20", 2.5)]


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


@pytest.mark.parametrize("wrap", [lambda f: f, pl.DataFrame.lazy, nw.from_native])
@pytest.mark.parametrize("types", [[pl.Int32], [pl.Float64], [pl.String, pl.Categorical]])
def test_any_type_of_id_gives_the_files_text(wrap, types):
    frame = pl.DataFrame(RATINGS)
    for dtype in types:
        frame = frame.cast({"userId": dtype})
    assert from_frames(wrap(frame)).train.rows() == ROWS


@pytest.mark.parametrize("dtype", ["int64", "float32", "Int64", "category", "object", "str"])
def test_pandas_ids_give_the_files_text(pd, dtype):
    assert from_frames(pd.DataFrame(RATINGS).astype({"userId": dtype})).train.rows() == ROWS


def test_pandas_side_tables_may_be_indexed_by_their_id(pd):
    when = pd.to_datetime(["1970-01-02 02:00+02:00", "1970-01-03 02:00+02:00"])
    items = pd.DataFrame({"tags": [["a"], ["a", "b"]], "seen": when, "n": [1, None]}, [10, 20])
    users = pd.DataFrame({"userId": [0, 1], "paid": [True, None]}).set_index("userId")
    tables = from_frames(pd.DataFrame(RATINGS).assign(date=when)[::-1], users=users, items=items)
    assert tables.items.rows.rows() == [("10", ["a"], 1, 1), ("20", ["a", "b"], 2, None)]
    assert tables.users.rows.rows() == [("0", 1), ("1", None)]
    assert tables.train["time"][0] == datetime(1970, 1, 3)
    assert ids_as_text(pd.Series([1, "a", 2.0])).to_list() == ["1", "a", "2"]
    with pytest.raises(InputError, match="users: has no user id column"):
        from_frames(pd.DataFrame(RATINGS), users=pd.DataFrame({"age": [30, 40]}))


def test_stated_names_serve_for_every_frame():
    ratings = pl.DataFrame(
        {"a": [1, 2], "b": ["10", "20"], "c": [4.0, 2.5], "d": date(2018, 5, 29)}
    )
    items = pl.DataFrame({"b": [10, 20], "tags": [["x"], ["x", "y"]]})
    roles = {"user": "a", "item": "b", "rating": "c", "time": "d"}
    tables = from_frames(ratings, **roles, items=items, unlabelled=ratings.select("b", "a"))
    assert tables.test.rows() == [("1", "10"), ("2", "20")]
    assert tables.items.features == ("tags",)
    assert pairs_from_frame(ratings, tables.names).row(0) == ("1", "10", datetime(2018, 5, 29))
    assert ids_as_given(tables.test["user_id"], tables.names, "user").equals(ratings["a"])
    assert ids_as_given(tables.test["item_id"], tables.names, "item").equals(ratings["b"])


@pytest.mark.parametrize("values", [7, "7", 7.0, [7], np.array([7.0]), np.int8(7), range(7, 8)])
def test_ids_come_in_any_container(values):
    assert ids_as_text(values).to_list() == ["7"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"userId": [1, None]}, "row 1 .*: userId is missing"),
        ({"movieId": [np.nan, 1]}, "row 0 .*: movieId is 'nan'"),
        ({"rating": [1.0, np.nan]}, "row 1 .*: rating is 'nan'"),
        ({"stars": [1, 2]}, "rating and stars could each be the rating .* rating="),
    ],
)
def test_faults_name_the_row_or_the_argument(change, message):
    with pytest.raises(InputError, match=message):
        from_frames(pl.DataFrame(RATINGS | change))


def test_only_frames_are_taken():
    with pytest.raises(InputError, match="must be a data frame, but is a list"):
        from_frames([1, 2])
