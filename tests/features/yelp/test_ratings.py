import csv
import gzip
import io
from datetime import datetime
from unittest import mock

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from features.errors import InputError
from features.yelp.ratings import read_pairs, read_ratings, read_reviews

HEADER = "user_id,business_id,stars\n"
CLEAN = HEADER + "007,-inn,5.0\n7,NaN,2.5\n"
ROWS = [("007", "-inn", 5.0), ("7", "NaN", 2.5)]
REVIEW = {"user_id": "ann", "business_id": "inn", "stars": 4, "date": "2018-05-29"}

SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " "),
    "padded": CLEAN.replace(",", ", "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.strip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "trailing separators": HEADER + "007,-inn,5,\n7,NaN,2.5,\n",
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,\n \n"),
    "quoted": '"user_id","business_id","stars"\n"007","-inn","5"\n"7","NaN","2.5"\n',
    "spreadsheet": "Spring, round 2\n\nStars;Row;Business ID;userId\n5;1;-inn;007\n2.5;2;NaN;7\n",
    "json": '{"stars":5,"user_id":"007","business_id":"-inn"}\n\n'
    '{"user_id":7,"business_id":"NaN","stars":"2.5"}',
}


@pytest.mark.parametrize("form", SAVED)
def test_every_saved_form_gives_the_same_ratings(write, form):
    table = read_ratings(write("train.txt", SAVED[form]))
    assert table.schema == {"user_id": pl.String, "item_id": pl.String, "rating": pl.Float64}
    assert table.rows() == ROWS


def test_parquet_gives_the_same_ratings(tmp_path, write):
    path = tmp_path / "train[1].parquet"
    pl.DataFrame(ROWS, ["User ID", "business_id", "stars"], orient="row").write_parquet(path)
    assert read_ratings(path).rows() == ROWS
    assert read_ratings(write("train.parquet.gz", gzip.compress(path.read_bytes()))).rows() == ROWS


def test_parquet_faults_name_the_row_or_the_file(tmp_path, write):
    path = tmp_path / "train.parquet"
    pl.DataFrame({"user_id": ["a", "b"], "business_id": "c", "stars": [1, 9]}).write_parquet(path)
    with pytest.raises(InputError, match="row 2: stars is '9'"):
        read_ratings(path)
    with pytest.raises(InputError, match="header that names date"):
        read_reviews(path)
    with pytest.raises(InputError, match="cannot be read"):
        read_ratings(write("cut.parquet", path.read_bytes()[:-20]))


@pytest.mark.usefixtures("any_block_size")
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a,b,0", "stars is '0'"),
        ("a,b,5.5", "stars is '5.5'"),
        ("a,b,NaN", "stars is 'NaN'"),
        ("a,b,", "stars is missing"),
        ("a,b", "stars is missing"),
        ("#NAME?,b,3", "user_id is '#NAME"),
        (" ,b,3", "user_id is empty"),
        ('a,"b,c",3', "business_id is 'b,c'"),
        ('a,"b\nc",3', "business_id is 'b"),
        (HEADER, "user_id is 'user_id'"),
        ("a,b,3,5", "has 4 cells, but the header has 3"),
        ("a,b,3,5,6", "has 5 cells"),
        ('"a,b,3', "has a stray quote"),
        ('a"x,b,3\nc"y,d,4', "has a stray quote"),
        ("a,b,9\na,b,3,5,6", "stars is '9'"),
    ],
)
def test_the_first_bad_line_is_named(write, row, cause):
    with pytest.raises(InputError, match=rf"train\.csv, line 5: {cause}"):
        read_ratings(write("train.csv", f"{CLEAN}\n{row}\n#NAME?,d,7\n"))


def test_stray_quotes_in_an_unread_column_merge_no_rows(write):
    text = 'user_id,business_id,note\na,b,a 9" pie\nc,d,fine\ne,f,a 12" pie\n'
    with pytest.raises(InputError, match="line 2: has a stray quote"):
        read_pairs(write("test.csv", text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,3\nc,d,4\n", "line 1: needs a header that names user_id, business_id, stars"),
        ("Title\nuser_id,business_id\n", "line 2: needs a header that names stars"),
        ("a,b,3\n" + CLEAN, "line 1: is a row above the header"),
        ("user_id,business_id,stars,Stars\n", "line 1: has two columns named stars"),
    ],
)
def test_a_bad_header_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        read_ratings(write("train.csv", text))


def test_pairs_keep_repeats_and_ignore_stars(write):
    pairs = read_pairs(write("test.csv", HEADER + "b,c,?\na,c,\nb,c,0\n"))
    assert pairs.rows() == [("b", "c"), ("a", "c"), ("b", "c")]


@pytest.mark.parametrize("text", [HEADER, HEADER.strip()])
def test_a_header_alone_has_no_pairs(write, text):
    pairs = read_pairs(write("test.csv", text))
    assert pairs.is_empty()
    assert pairs.schema == {"user_id": pl.String, "item_id": pl.String}


def test_the_limit_counts_rows_and_not_lines(write, monkeypatch):
    monkeypatch.setattr("features.read.table.MAX_ROWS", 2)
    assert read_ratings(write("train.csv", CLEAN + "\n\n")).height == 2
    with pytest.raises(InputError, match="more than 2 rows"):
        read_ratings(write("train.csv", CLEAN + "a,b,3\n"))


def test_dates_may_be_spelt_in_many_ways(write):
    dates = [
        "2018-05-29 17:30:00",
        "2018-05-29T17:30:00.000Z",
        "2018-05-29T19:30:00+02:00",
        "2018-05-29 17:30",
        "2018/05/29 17:30:00",
        1527615000000,
    ]
    table = read_reviews(write("review.json", [REVIEW | {"date": date} for date in dates]))
    assert table.schema["time"] == pl.Datetime("ms")
    assert set(table["time"]) == {datetime(2018, 5, 29, 17, 30)}


@pytest.mark.parametrize("date", ["2018-02-30", "01/02/2018", "18-05-29", 20180529, 1527615000])
@pytest.mark.parametrize("required", [True, False])
def test_impossible_and_ambiguous_dates_are_refused(write, date, required):
    path = write("review.json", [REVIEW, REVIEW | {"date": date}])
    with pytest.raises(InputError, match="line 2: date is"):
        read_reviews(path, dates_required=required)


def test_dates_can_be_optional(write):
    path = write("review_train.csv", CLEAN)
    assert read_reviews(path, dates_required=False)["time"].to_list() == [None, None]
    with pytest.raises(InputError, match="names date"):
        read_reviews(path)


@pytest.mark.usefixtures("any_block_size")
@pytest.mark.parametrize("texts", [0, 2, 9])
def test_only_the_first_texts_are_kept(write, texts):
    table = read_reviews(write("review.json", [REVIEW | {"text": "hot"}] * 4), texts)
    assert table["text"].to_list() == ["hot" if row < texts else None for row in range(4)]


@pytest.mark.usefixtures("any_block_size")
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"user_id": "an', "is cut off"),
        ("[{}]", "is not a JSON object"),
        (r'{"user_id": "\udc00"}', "holds a bad escape"),
        ('{"text": ' + "[" * 5000 + "]" * 5000 + "}", "is nested too deeply"),
        ("5", "is not a JSON object"),
        ('{"stars": NaN}', "holds NaN"),
        ('{"user_id": "a", "business_id": "b", "stars": 6}\n{"us', "stars is '6'"),
    ],
)
def test_the_first_bad_json_line_is_named(write, line, cause):
    good = '{"user_id": "a", "business_id": "b", "stars": 3, "text": "one\u2028line"}\n'
    with pytest.raises(InputError, match=f"line 4: {cause}"):
        read_ratings(write("review.json", f"{good}\n{good}{line}"))


@settings(
    derandomize=True,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.text('ab",\n', min_size=1), max_size=6), st.integers(1, 80))
def test_quoted_text_survives_any_block_boundary(write, texts, block):
    out = io.StringIO()
    csv.writer(out).writerows([[*REVIEW, "text"], *([*REVIEW.values(), text] for text in texts)])
    bad_line = out.getvalue().count("\n") + 1
    kept = [text.strip() or None for text in texts]
    with mock.patch("features.read.text.BLOCK_CHARACTERS", block):
        assert read_reviews(write("reviews.csv", out.getvalue()), 9)["text"].to_list() == kept
        with pytest.raises(InputError, match=f"line {bad_line}: stars"):
            read_reviews(write("reviews.csv", out.getvalue() + "a,b,0,2018-05-29,x"))
