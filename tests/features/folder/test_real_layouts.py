"""The quirks of well-known public sets, each in a few made-up rows."""

import io
from datetime import datetime

import numpy as np
import polars as pl
import pytest

from features.errors import InputError
from features.folder import from_frames, ids_as_text

RATINGS = {"user": [1, 2], "item": [10, 20], "rating": [4.0, 2.5]}
ROWS = [("1", "10", 4.0), ("2", "20", 2.5)]
TEST = "Id,user,item\n7,1,20\n8,2,10\n"


def test_later_rows_tell_the_separator_where_the_first_fits_two(read):
    toml = '[items]\nheader = ["item", "title", "genres"]'
    items = read({"movies.dat": "10::Up::A|B|C\n20::It::A\n"}, toml).items
    assert items.rows["genres"].to_list() == [["A", "B", "C"], ["A"]]


@pytest.mark.parametrize(
    "header",
    [
        "review_profilename,beer_beerid,review_overall",
        "user/profileName,beer/beerId,review/overall",
        "review/userId,product/productId,review/score",
    ],
)
def test_prefixed_names_have_their_roles(read, header):
    assert read({"train.csv": f"{header}\n1,10,4\n2,20,2.5\n"}).train.rows() == ROWS


@pytest.mark.parametrize(
    ("name", "cell", "time"),
    [
        ("date", "43249.5", datetime(2018, 5, 29, 12)),
        ("time", "43200", datetime(1970, 1, 1, 12)),
        ("timestamp", "1527552000000000000", datetime(2018, 5, 29)),
        ("reviewTime", '"05 29, 2018"', datetime(2018, 5, 29)),
    ],
)
def test_times(read, name, cell, time):
    train = read({"train.csv": f"user,item,rating,{name}\n1,10,4,{cell}\n"}).train
    assert train["time"].to_list() == [time]


def test_likes_may_be_true_and_false(read):
    from_file = read({"train.csv": "user,item,rating\n1,10,True\n2,20,false\n"})
    from_frame = from_frames({**RATINGS, "rating": [True, False]})
    assert from_file.train["rating"].to_list() == from_frame.train["rating"].to_list() == [1, 0]


def test_a_test_table_may_be_named_submissions_as_the_training_table_is(read):
    files = {"train_submissions.csv": "user,item,rating\n1,10,4\n", "test_submissions.csv": TEST}
    assert len(read({**files, "train.csv": None}).test) == 2


def test_a_trust_table_with_one_weight_is_a_graph(read):
    trust = "trustor,trustee,value\n1,2,1\n1,3,1\n2,1,1\n2,3,1\n"
    assert read({"trust.csv": trust}).users.graphs == ("trustee",)


def test_titles_tags_and_measurements_are_told_apart(read):
    movies = (
        "item,director_name,title_cast,title,genres,vector\n"
        '10,Al,A|B,Up,War/Crime,"[0.5, 1.0]"\n20,Bo,A|C,It,War,"[0.5, 2.0]"\n'
    )
    items = read({"movies.csv": movies}).items
    assert (items.name, items.features) == ("title", ("title_cast", "genres"))


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"test.csv": TEST, "sample.csv": "Id,rating\n7,0\n"}, "1 test rows are not in sample.csv"),
        ({"test.csv": TEST, "submission.csv": "Id,rating\n7,0\n"}, "If submission.csv is one"),
        ({"movies.dat": "10::Up\n"}, "set `item` or `header` under [items]"),
    ],
)
def test_the_summary_says_how_to_have_the_rest_read(read, files, said):
    assert said in " ".join(read(files).summary)


@pytest.mark.parametrize(
    ("lowest", "is_warned"), [([-1], True), ([0] * 6, True), ([0], False), ([-1, 0], False)]
)
def test_a_mark_for_not_rated_is_pointed_out(lowest, is_warned):
    ratings = [*lowest, 1, 2, 3, 4, 5]
    ids = range(len(ratings))
    summary = from_frames({"user": ids, "item": ids, "rating": ratings}).summary
    assert ("not rated" in summary[-1]) == is_warned


@pytest.mark.parametrize(
    ("files", "remedy"),
    [
        ({"train.csv": "Id,Prediction\nr1_c2,4\n"}, '"Id" = \'(?P<user>'),
        ({"train.csv": "user,item,rating,date\n1,2,3,9/20/97\n"}, 'time = ""'),
        ({"books.csv": 'item,title\n10,"12\\" Single"\n'}, "`file = []`"),
    ],
)
def test_a_refusal_names_the_way_out(read, files, remedy):
    with pytest.raises(InputError) as refusal:
        read(files)
    assert remedy in str(refusal.value)


@pytest.mark.parametrize("name", ["*", "^.*$"])
def test_a_column_named_like_a_pattern_is_one_column(read, name):
    items = pl.DataFrame({"item": [10, 20], name: [1, 2], "year": [1990, 1991]})
    items.write_parquet(parquet := io.BytesIO())
    for tables in (
        from_frames(RATINGS, items=items),
        read({"items.csv": items.write_csv()}),
        read({"items.parquet": parquet.getvalue()}, '[items]\nfile = "items.parquet"'),
    ):
        assert tables.items.features == (f"({name})", "year")


def test_a_dict_of_columns_is_a_frame():
    assert from_frames({**RATINGS, "user": np.array([1, 2])}).train.rows() == ROWS
    with pytest.raises(InputError, match="one length"):
        from_frames({**RATINGS, "user": [1]})


def test_pandas_series_and_arrays():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(RATINGS)
    assert from_frames(frame.set_index(["user", "item"])["rating"]).train.rows() == ROWS
    for dtype in ("category", "Int64", "str"):
        assert ids_as_text(frame["user"].astype(dtype).unique()).to_list() == ["1", "2"]
    with pytest.raises(InputError, match="one list"):
        ids_as_text(frame)
