import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from features.folder import describe, read_tables
from validation.formats import FormatError, pairs_format, submission_format

SAMPLE = "Id,user,item,rating\n1,a,x,0\n2,b,y,0\n"


def format_of(folder, files):
    for name, content in {"train.csv": "user,item,rating\n1,2,3\n", **files}.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return submission_format(describe(folder))


@st.composite
def samples(draw):
    """A sample's text with {} for each last cell, its pairs, and its encoding."""
    separator = draw(st.sampled_from([",", ";", "\t", "|", ", ", "::"]))
    quote = draw(st.sampled_from(["", '"'] if len(separator) == 1 else [""]))
    ids = st.text("abé07_-" + (separator if quote and separator != "\t" else ""), min_size=1)
    pairs = draw(st.lists(st.tuples(ids, ids), min_size=1, max_size=5))
    columns = draw(st.permutations(["userId", "item", *draw(st.sampled_from([[], ["Id"], [""]]))]))
    rows = [[*columns, draw(st.sampled_from(["rating", "Prediction", "my guess"]))]]
    for number, (user, item) in enumerate(pairs):
        rows.append([*({"userId": user, "item": item}.get(c, number) for c in columns), "{}"])
    lines = [separator.join(f"{quote}{cell}{quote}" for cell in row) for row in rows]
    end = draw(st.sampled_from(["\n", "\r\n", "\r"]))
    text = end.join(lines) + end * draw(st.integers(0, 2))
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"]))
    return text, pairs, encoding


@settings(max_examples=100)
@given(samples(), st.sampled_from(["0", "3.5", "-1e3", "?", ""]))
def test_a_submission_differs_from_its_sample_in_the_last_column_alone(
    tmp_path_factory, sample, filler
):
    text, pairs, encoding = sample
    folder = tmp_path_factory.mktemp("data")
    form = format_of(folder, {"sample.csv": text.replace("{}", filler).encode(encoding)})
    predictions = np.arange(len(pairs)) - 1.25
    content = form.render(predictions)
    assert content == text.format(*predictions).encode(encoding)
    (folder / "submission.csv").write_bytes(content)
    assert form.read(folder / "submission.csv").tolist() == predictions.tolist()
    assert read_tables(describe(folder)).test.rows() == pairs


@pytest.mark.parametrize("scale", [(1e-9, 3e-9), (-10, 10), (1 / 3, 2 / 3), (0, 1e17)])
def test_decimals_are_plain_exact_enough_and_inside_the_scale(tmp_path, scale):
    form = format_of(tmp_path, {"sample.csv": SAMPLE + "3,c,z,0\n"})
    predictions = np.array([*scale, scale[0] + (scale[1] - scale[0]) / 7])
    cells = [line.split(",")[-1] for line in form.render(predictions).decode().split()[1:]]
    assert all(re.fullmatch(r"-?\d+(\.\d+)?", cell) for cell in cells)
    assert all(scale[0] <= float(cell) <= scale[1] for cell in cells)
    np.testing.assert_allclose(np.array(cells, float), predictions, rtol=1e-6)


def test_without_a_sample_the_tests_ids_are_written(tmp_path):
    test = 'ID;note;movieId;userId;rating\n7;hi;"Up, again";007;5\n'
    wanted = b'ID,movieId,userId,prediction\n7,"Up, again",007,2.5\n'
    assert format_of(tmp_path, {"test.csv": test}).render(np.array([2.5])) == wanted
    names = read_tables(describe(tmp_path)).names
    assert pairs_format(tmp_path / "test.csv", names).render(np.array([2.5])) == wanted


def test_a_parquet_sample_gives_its_columns_as_csv(tmp_path):
    pl.DataFrame({"user": [1], "item": [2], "y": 0}).write_parquet(tmp_path / "sample.parquet")
    assert format_of(tmp_path, {}).render(np.array([2.5])) == b"user,item,y\n1,2,2.5\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: the file is empty"),
        ("\ufeff" + SAMPLE, "line 1: has a byte order mark"),
        (SAMPLE.replace("rating", "y"), "line 1: the header must be exactly 'Id,user,item,rating'"),
        (SAMPLE.replace("\n", "\r\n"), "line 1: the line ends in CRLF, not LF"),
        (SAMPLE[:-1], "line 3: the final newline is missing"),
        (SAMPLE[:-8], "line 3: missing rows: expected 2, found 1"),
        (SAMPLE + "3,c,z,0\n", "line 4: extra rows"),
        ("Id,user,item,rating\n2,b,y,0\n1,a,x,0\n", "line 2: rows are out of order"),
        (SAMPLE.replace("b,y", "b,z"), "line 3: the row starts wrongly: expected '2,b,y,'"),
        (SAMPLE.replace("y,0", "y,1e0"), "line 3: the prediction '1e0' has an exponent"),
        (SAMPLE.replace("y,0", "y,nan"), "line 3: the prediction 'nan' is not a plain"),
        (SAMPLE.replace("y,0", "y,-10.5"), "line 3: the prediction '-10.5' is outside -10..10"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, text, message):
    files = {"sample.csv": SAMPLE, "competition.toml": "scale = [-10, 10]", "submission.csv": text}
    with pytest.raises(FormatError, match=message):
        format_of(tmp_path, files).read(tmp_path / "submission.csv")


@pytest.mark.parametrize(
    ("sample", "wanted"),
    [
        ("user,item,y\r\na,x\r\nb,y,0", b"user,item,y\r\na,x,1.5\r\nb,y,2.5"),
        ("pair,y\na-x\nb-y\n", b"pair,y\na-x,1.5\nb-y,2.5\n"),
    ],
)
def test_a_row_that_stops_before_its_last_cell_gets_one(tmp_path, sample, wanted):
    toml = "[split]\npair = '(?P<user>.+)-(?P<item>.+)'"
    form = format_of(tmp_path, {"sample.csv": sample, "competition.toml": toml})
    assert form.render(np.array([1.5, 2.5])) == wanted
