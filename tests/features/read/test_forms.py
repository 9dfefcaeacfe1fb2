"""Part files, JSON arrays, streams, stray quotes and limits."""

import bz2
import gzip
import json
import lzma
from datetime import datetime

import polars as pl
import pytest

import podium
from features.errors import InputError
from features.read import files, matrix, table
from features.read.finding import find
from features.read.matrix import read_matrix
from features.yelp.ratings import read_pairs, read_ratings, read_reviews

ROWS = pl.DataFrame({"user_id": ["a", "b", "c"], "business_id": "x", "stars": [1.0, 2.0, 9.0]})
HEADER = "user_id,business_id,stars,text\n"
WRITERS = {"csv": "write_csv", "json": "write_ndjson", "parquet": "write_parquet"}


def in_parts(folder, rows, form):
    folder.mkdir()
    (folder / "_SUCCESS").touch()
    (folder / f"part-00009.{form}").touch()
    for number, part in enumerate(rows.iter_slices(len(rows) // 2 + 1)):
        getattr(part, WRITERS[form])(folder / f"part-0000{number}.{form}")
    return folder


@pytest.mark.parametrize(
    ("form", "place"), [("csv", ", line 2"), ("json", ", line 1"), ("parquet", ": row 1")]
)
def test_part_files_are_one_table_and_a_fault_names_its_part(tmp_path, form, place):
    folder = in_parts(tmp_path / "yelp_train", ROWS, form)
    assert find(tmp_path, "yelp_train") == folder
    assert read_pairs(folder)["user_id"].to_list() == ["a", "b", "c"]
    with pytest.raises(InputError, match=rf"part-00001\.{form}{place}: stars is '9"):
        read_ratings(folder)


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_each_part_is_read_by_its_own_header(tmp_path, form):
    folder = in_parts(tmp_path / "train", ROWS, form)
    second = folder / f"part-00001.{form}"
    getattr(ROWS[2:, ::-1], WRITERS[form])(second)
    rows = pl.concat(table.TableFile.open(folder, ["user_id"]).blocks(["user_id", "stars"]))
    assert rows["user_id"].to_list() == ["a", "b", "c"]
    getattr(ROWS[2:, 1:], WRITERS[form])(second)
    with pytest.raises(InputError, match=r"part-00001.* has no column user_id"):
        read_pairs(folder)


def test_a_described_folder_in_parts_is_the_same_and_a_new_part_is_seen(copy_of, quick):
    folder, options = copy_of("ratings"), {"predictors": "bias", **quick}
    whole = podium.submit(folder, **options).path.read_bytes()
    train = pl.read_csv(folder / "train.csv", infer_schema=False)
    (folder / "train.csv").unlink()
    parts = in_parts(folder / "train.csv", train, "csv")
    (parts / "part-00001.csv").rename(parts / "later")
    assert podium.submit(folder, **options).path.read_bytes() != whole
    (parts / "later").rename(parts / "part-00001.csv")
    assert podium.submit(folder, **options).path.read_bytes() == whole


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_counts_rows(write, indent):
    path = write("review.json", text := json.dumps(ROWS.to_dicts(), indent=indent))
    assert read_pairs(path)["user_id"].to_list() == ["a", "b", "c"]
    with pytest.raises(InputError, match="row 3: stars is '9"):
        read_ratings(path)
    with pytest.raises(InputError, match="not one whole JSON array"):
        read_pairs(write("review.json", text[:-9]))


@pytest.mark.parametrize(("ending", "packer"), [("bz2", bz2), ("xz", lzma), ("gz", gzip)])
def test_no_stream_is_lost_in_silence(write, ending, packer):
    first, second = (packer.compress(text.encode()) for text in (HEADER + "a,x,1\n", "b,x,2\n"))
    assert len(read_ratings(write(f"train.csv.{ending}", first + second))) == 2
    for damaged in (b"??" + second[2:], second[:-5]):
        with pytest.raises(InputError, match=r"cannot be read: \w"):
            read_ratings(write(f"train.csv.{ending}", first + damaged))


@pytest.mark.usefixtures("any_block_size")
def test_two_escaped_quotes_do_not_swallow_the_rows_between(write):
    rows = 'a,x,1,"two\nlines"\nb,x,2,"a 12\\" pie"\nc,x,3,fair\nd,x,4,"a 9\\" pie"\n'
    with pytest.raises(InputError, match=r"line 4: has a quote written .* Spark"):
        read_ratings(write("train.csv", HEADER + rows))


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("2018-05-29T17:30Z", datetime(2018, 5, 29, 17, 30)),
        ("2018-05-29T19:30+02:00", datetime(2018, 5, 29, 17, 30)),
        ("2018/05/29 17:30", datetime(2018, 5, 29, 17, 30)),
        ("1970-01-01", datetime(1970, 1, 1)),
    ],
)
def test_dates(write, text, time):
    path = write("review.csv", f"user_id,business_id,stars,date\na,x,1,{text}\n")
    assert read_reviews(path)["time"].item() == time


@pytest.mark.parametrize("title", ["sep=;", "Visits by user, 2019;;;;;;;", "Visits\n\nsep=;"])
def test_a_matrix_may_have_a_title(write, title):
    rows = "0;1;0;0;0;0;0;0;0;0;0;0;0;0;0;0;0;0;0;1\n" * 2
    assert read_matrix(write("matrix.csv", f"{title}\n{rows}")).sum(axis=1).tolist() == [2, 2]
    with pytest.raises(InputError, match="line 1: cell 1 is 'x'"):
        read_matrix(write("matrix.csv", "x" + rows[1:]))


def test_each_limit_is_named(write, sides, monkeypatch):
    monkeypatch.setattr(matrix, "MAX_ROWS", 5)
    with pytest.raises(InputError, match="over 5 rows"):
        read_matrix(write("matrix.csv", "0,1\n" * 6))
    with pytest.raises(InputError, match="over 1 MB"):
        files.require_size(write("sample.csv.gz", gzip.compress(b"\n" * (3 << 20))), 1)
    monkeypatch.setattr(table, "MAX_ROWS", 5)
    with pytest.raises(InputError, match=r"tip\.json: has more than 5 rows"):
        sides(tip=[{"user_id": "7", "business_id": "inn"}] * 6)


@pytest.mark.parametrize(
    ("task", "gone", "message"),
    [
        ("stars", ["yelp_train.csv"], "has yelp_test.csv, but no yelp_train.csv"),
        ("visits", ["user-business.csv"], "has user-business_test.csv, but no user-business.csv"),
        ("last-review", ["review.json"], "has business.json, but no review.json"),
    ],
)
def test_part_of_a_competition_names_what_is_missing(copy_of, quick, task, gone, message):
    folder = copy_of(task)
    for name in gone:
        (folder / name).unlink()
    with pytest.raises(InputError, match=message):
        podium.submit(folder, **quick)


def test_the_official_download_is_told_how_to_unpack(write, tmp_path, quick):
    write("Yelp-JSON.zip", b"PK\x03\x04")
    with pytest.raises(InputError, match=r"Yelp-JSON\.zip.*tar -xf"):
        podium.submit(tmp_path, **quick)


@pytest.mark.parametrize("task", ["stars", "ratings"])
def test_swapped_id_columns_are_named(copy_of, quick, task):
    folder = copy_of(task)
    for sample in folder.glob("sample*"):
        sample.unlink()
    path = podium.submit(folder, predictors="bias", **quick).path
    header, *rows = (line.split(",") for line in path.read_text().splitlines())
    answers = path.with_name("answers.csv")
    answers.write_text(path.read_text().replace("prediction", "stars").replace(" ", ""))
    assert podium.score(answers, answers).scores["rmse"].value == 0
    lines = [header, *([*row[:-3], row[-2], row[-3], row[-1]] for row in rows)]
    path.write_text("".join(",".join(cells) + "\n" for cells in lines))
    assert "id columns are swapped" in podium.check(path, folder).fault
    with pytest.raises(InputError, match="id columns are swapped"):
        podium.score(path, answers)
