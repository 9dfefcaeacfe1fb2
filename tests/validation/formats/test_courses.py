import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from features.errors import InputError
from validation.formats import FormatError, RatingsFormat, VisitsFormat

IDS = st.text("abXY07-_é", min_size=1, max_size=6)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("formats") / "submission.csv"


def ratings_format(pairs):
    schema = {"user_id": pl.String, "item_id": pl.String}
    return RatingsFormat(pl.DataFrame(pairs, schema, orient="row"))


@st.composite
def ratings(draw, min_rows=0, unique=False):
    pairs = draw(st.lists(st.tuples(IDS, IDS), min_size=min_rows, max_size=8, unique=unique))
    return ratings_format(pairs), draw(arrays(float, len(pairs), elements=st.floats(1, 5)))


@st.composite
def visits(draw, min_rows=0, line_ends=("\n", "\r\n", "\r"), final_newlines=(True, False)):
    shape = draw(st.integers(min_rows, 5)), draw(st.integers(2, 100))
    endings = draw(st.sampled_from(line_ends)), draw(st.sampled_from(final_newlines))
    return VisitsFormat(*shape, *endings), draw(arrays(bool, shape))


PLAIN_VISITS = visits(min_rows=2, line_ends=["\n"], final_newlines=[True])


def assert_rejected(form, path, content, line, cause):
    path.write_bytes(content)
    with pytest.raises(FormatError) as caught:
        form.read(path)
    place, _, message = str(caught.value).partition(": ")
    assert place == f"{path}, line {line}"
    assert cause in message


def assert_corruption_rejected(case, path, data, corrupt, cause, header_lines=0):
    form, predictions = case
    lines = form.render(predictions).splitlines(keepends=True)
    row = data.draw(st.integers(header_lines, len(lines) - 1))
    lines[row] = corrupt(lines[row])
    assert_rejected(form, path, b"".join(lines), row + 1, cause)


def last_field(value):
    return lambda line: line.rpartition(b",")[0] + b"," + value + b"\n"


def test_ratings_are_written_as_the_course_wants():
    form = ratings_format([("-u", "007"), ("v", "b"), ("-u", "007")])
    assert form.render(np.array([5, 10 / 3, 1])) == (
        b"user_id, business_id, prediction\n-u,007,5.000000\nv,b,3.333333\n-u,007,1.000000\n"
    )


def test_five_users_of_visits_take_a_thousand_bytes():
    content = VisitsFormat(5).render(np.eye(5, 100, dtype=bool))
    assert len(content) == 1000
    assert content.startswith(b"1" + b",0" * 99 + b"\n0,1,0")


@given(ratings())
def test_ratings_read_back(path, case):
    form, predictions = case
    path.write_bytes(form.render(predictions))
    np.testing.assert_allclose(form.read(path), predictions, rtol=0, atol=5.1e-7, strict=True)


@given(visits())
def test_visits_read_back(path, case):
    form, predictions = case
    path.write_bytes(form.render(predictions))
    np.testing.assert_array_equal(form.read(path), predictions, strict=True)


def test_other_tools_may_write_any_number_of_places(path):
    path.write_bytes(b"user_id, business_id, prediction\nu,a,4\nu,b,3.1415926535\n")
    assert ratings_format([("u", "a"), ("u", "b")]).read(path).tolist() == [4, 3.1415926535]


def test_an_id_with_a_comma_is_quoted(path):
    form = ratings_format([("u", "Fish, Chips")])
    path.write_bytes(form.render(np.array([2.5])))
    assert path.read_bytes().endswith(b'\nu,"Fish, Chips",2.500000\n')
    assert form.read(path).tolist() == [2.5]


ANY_LINE_FAULTS = [
    (lambda line: line.replace(b"\n", b"\r\n"), "ends in CRLF, not LF"),
    (lambda line: line.replace(b"\n", b"\r"), "ends in CR, not LF"),
    (lambda line: b"\n" + line, "blank"),
    (lambda line: b"\xe9" + line, "not UTF-8"),
    (lambda line: b" " + line, "no spaces"),
    (lambda line: line.replace(b",", b", "), "no spaces"),
    (lambda line: line.replace(b"\n", b" \n"), "no spaces"),
]


@pytest.mark.parametrize(
    ("corrupt", "cause"),
    [
        *ANY_LINE_FAULTS,
        (lambda line: line.replace(b",", b";"), "3 comma-separated fields, found 1"),
        (lambda line: b"0," + line, "3 comma-separated fields, found 4"),
        (lambda line: b"z" + line, "not a test pair"),
        (last_field(b""), "empty"),
        (last_field(b"3e0"), "exponent"),
        (last_field(b"nan"), "not a plain decimal"),
        (last_field(b"inf"), "not a plain decimal"),
        (last_field(b"+3"), "not a plain decimal"),
        (last_field(b"3."), "not a plain decimal"),
        (last_field(b"0.999999"), "outside 1..5"),
        (last_field(b"5.000001"), "outside 1..5"),
        (last_field(b"-2"), "outside 1..5"),
    ],
)
@given(case=ratings(min_rows=1), data=st.data())
def test_a_corrupt_rating_row_is_named(path, corrupt, cause, case, data):
    assert_corruption_rejected(case, path, data, corrupt, cause, header_lines=1)


@pytest.mark.parametrize(
    ("corrupt", "cause"),
    [
        *ANY_LINE_FAULTS,
        (lambda line: line.replace(b",", b" "), "separated by commas"),
        (lambda line: line[2:], "columns, found"),
        (lambda line: b"0," + line, "columns, found"),
        (last_field(b"2"), "is '2', not 0 or 1"),
        (last_field(b"1.0"), "is '1.0', not 0 or 1"),
        (last_field(b""), "is empty, not 0 or 1"),
    ],
)
@given(case=PLAIN_VISITS, data=st.data())
def test_a_corrupt_visits_row_is_named(path, corrupt, cause, case, data):
    assert_corruption_rejected(case, path, data, corrupt, cause)


@given(ratings(min_rows=1) | PLAIN_VISITS)
def test_faults_at_either_end_are_named(path, case):
    form, predictions = case
    content = form.render(predictions)
    *start, last = lines = content.splitlines(keepends=True)
    assert_rejected(form, path, b"\xef\xbb\xbf" + content, 1, "BOM")
    assert_rejected(form, path, content.decode().encode("utf-16"), 1, "not UTF-8")
    assert_rejected(form, path, content[:-1], len(lines), "final newline is missing")
    assert_rejected(form, path, content + b"\n", len(lines) + 1, "blank")
    assert_rejected(form, path, content + last, len(lines) + 1, "extra rows")
    assert_rejected(form, path, b"".join(start), len(lines), "missing rows")


@given(ratings(min_rows=2, unique=True), st.data())
def test_misplaced_rating_rows_are_named(path, case, data):
    form, predictions = case
    lines = form.render(predictions).splitlines(keepends=True)
    row = data.draw(st.integers(1, len(lines) - 2))
    before, one, two, after = b"".join(lines[:row]), *lines[row : row + 2], lines[row + 2 :]
    assert_rejected(form, path, b"".join([before, two, one, *after]), row + 1, "out of order")
    assert_rejected(form, path, b"".join([before, two, *after]), row + 1, "missing rows")
    assert_rejected(form, path, b"".join([before, one, one, two, *after]), row + 2, "extra rows")


@pytest.mark.parametrize("content", [b"", b"u,b,3\n", b"user_id,business_id,prediction\nu,b,3\n"])
def test_the_header_must_be_exact(path, content):
    assert_rejected(ratings_format([("u", "b")]), path, content, 1, "header must be exactly")


def test_visits_must_end_as_the_sample_does(path):
    form = VisitsFormat(2, 2, "\r\n", final_newline=False)
    assert_rejected(form, path, b"0,1\n1,0", 1, "ends in LF, not CRLF")
    assert_rejected(form, path, b"0,1\r\n1,0\r\n", 2, "final newline must be left out")


@given(visits(min_rows=2))
def test_a_sample_gives_its_format(path, case):
    form, predictions = case
    path.write_bytes(form.render(predictions))
    assert VisitsFormat.like(path) == form


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_sample_may_have_been_through_a_spreadsheet(path, encoding):
    path.write_bytes('"0";"1";"0"\r\n1;0;0\r\n;;\r\n'.encode(encoding))
    assert VisitsFormat.like(path) == VisitsFormat(2, 3, "\r\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "empty"), (b"0,1\n\n0\n", "line 3"), (b"0,x\n", "line 1")],
)
def test_a_damaged_sample_is_bad_input_and_no_failed_check(path, content, message):
    path.write_bytes(content)
    with pytest.raises(InputError, match=message) as caught:
        VisitsFormat.like(path)
    assert not isinstance(caught.value, FormatError)


def test_a_missing_file_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="cannot be read"):
        VisitsFormat(1).read(tmp_path / "absent.csv")


@pytest.mark.parametrize("form", [ratings_format([("u", "a"), ("u", "b")]), VisitsFormat(1)])
def test_predictions_of_another_shape_are_refused(form):
    with pytest.raises(ValueError, match="shape"):
        form.render(np.ones(1))
