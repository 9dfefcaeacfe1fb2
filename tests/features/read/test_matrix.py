import numpy as np
import polars as pl
import pytest

from features.errors import InputError
from features.read.matrix import read_matrix, read_names

CLEAN = "1,0,0\n0,1,1\n"
CELLS = [[True, False, False], [False, True, True]]


@pytest.mark.usefixtures("any_block_size")
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.encode("utf-16"),
        "1 0 0 \r\n0 1 1 \r\n",
        "\ufeff1;0;0\n\n;;\n0;1;1",
        "1\t0\t0\n0\t1\t1\n",
        " 1,  0, 0,\n  0   1   1\n",
        '"1","0","0"\n"0","1","1"\n',
        "1.0,0.0,0.0\n0.000e+00 1.000e+00 1E+00\n",
        "True,False,False\nFALSE,TRUE,TRUE\n",
    ],
)
def test_every_saved_form_gives_the_same_matrix(write, text):
    matrix = read_matrix(write("visits.csv", text))
    assert matrix.dtype == np.bool_
    assert matrix.tolist() == CELLS


def test_parquet_gives_the_same_matrix(tmp_path):
    table = pl.DataFrame({"a": [1, 0], "b": [0.0, 1.0], "c": [False, True]})
    table.write_parquet(tmp_path / "visits.parquet")
    assert read_matrix(tmp_path / "visits.parquet").tolist() == CELLS


@pytest.mark.usefixtures("any_block_size")
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,0", "has 2 cells, but the other rows have 3"),
        ("1,0,0,1", "has 4 cells"),
        ("1,2,0", "cell 2 is '2'"),
        ("1,101", "cell 2 is '101'"),
        ("1,0.05,1", "cell 2 is '0.05'"),
        ("1,,0,1", "cell 2 is empty"),
        ("1\t\t0\t1", "cell 2 is empty"),
    ],
)
def test_the_first_bad_row_is_named(write, row, cause):
    with pytest.raises(InputError, match=f"line 4: {cause}"):
        read_matrix(write("visits.csv", f"{CLEAN}\n{row}\n{CLEAN}"))


def test_a_short_first_row_is_the_one_blamed(write):
    with pytest.raises(InputError, match="line 1: has 2 cells"):
        read_matrix(write("visits.csv", "1,0\n" + CLEAN))


def test_an_empty_file_has_no_rows_or_columns(write):
    assert read_matrix(write("visits.csv", "\n")).shape == (0, 0)


def test_the_column_limit(write):
    assert read_matrix(write("visits.csv", "0," * 19_999 + "1")).shape == (1, 20_000)
    with pytest.raises(InputError, match="20,001 columns"):
        read_matrix(write("visits.csv", "0," * 20_000 + "1"))


def test_names_keep_repeats_commas_and_quotes(write):
    text = 'Café\r\n"Nuts, Bolts"\r\nSalt, Lime\r\nCafé\r\n"The ""Mill"""\r\n"A" or "B"\r\n\r\n'
    names = ["Café", "Nuts, Bolts", "Salt, Lime", "Café", 'The "Mill"', '"A" or "B"']
    assert read_names(write("business.csv", text)) == names
