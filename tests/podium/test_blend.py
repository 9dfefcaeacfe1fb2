"""`blend`: a mean of ratings, a vote of visits and a rank fusion of lists."""

import json

import numpy as np
import polars as pl
import pytest

import podium
from podium import InputError


def folder_of(folder, **files):
    folder.mkdir()
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text)
    return folder


def written(tmp_path, *texts):
    paths = [tmp_path / f"{number}.csv" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode())
    return paths


@pytest.fixture
def stars(tmp_path):
    rows = "user_id,business_id,stars\n" + "a,x,4\n" * 5
    return folder_of(tmp_path / "data", yelp_train=rows, yelp_test="user_id,business_id\na,x\nb,y")


@pytest.mark.parametrize("weights", [["3", "1"], ["3,1"], ["0.75", "--weights", "0.25"]])
def test_ratings_are_matched_by_pair_in_any_spelling(stars, tmp_path, cli, weights):
    ours = "user_id, business_id, prediction\na,x,4.0\nb,y,5.0\n"
    files = written(tmp_path, ours, "business_id;user_id;pred\r\ny;b;5,4\r\nx;a;2\r\n")
    words = ("--workdir", tmp_path, "--json", "--weights", *weights)
    path = json.loads(cli("blend", stars, *files, *words)[1])["path"]
    assert pl.read_csv(path)[:, -1].to_list() == [3.5, 5.0]
    assert podium.check(path, stars).ok


def test_a_described_folder_keeps_its_samples_form(tmp_path):
    folder = folder_of(
        tmp_path / "data",
        train="user,item,rating\n" + "".join(f"{n},{n % 2},{n}\n" for n in range(9)),
        test="Id,user,item\n7,1,0\n8,2,1\n",
        sample="Id,Rating\n8,0\n7,0\n",
    )
    files = written(tmp_path, "Id,Rating\n7,1\n8,2\n", "user,item,prediction\n2,1,4\n1,0,2\n")
    assert (
        podium.blend(folder, files, workdir=tmp_path).path.read_text() == "Id,Rating\n8,3\n7,1.5\n"
    )


def test_half_the_weight_names_a_visit(sample, tmp_path):
    ballots = np.random.default_rng(0).random((3, 5, 100)) < 0.4
    files = written(tmp_path, *("\n".join(" ".join(map(str, r)) for r in b * 1) for b in ballots))

    def voted(weights):
        path = podium.blend(sample / "visits", files, weights, workdir=tmp_path).path
        return np.loadtxt(path, delimiter=",").tolist()

    assert voted(None) == (ballots.sum(axis=0) >= 2).tolist()
    assert voted([1, 1, 0]) == ballots[:2].any(axis=0).tolist()
    assert voted([3, 1, 1]) == ballots[0].tolist()


def test_lists_are_fused_by_rank(tmp_path):
    folder = folder_of(
        tmp_path / "data",
        train="user,item\n" + "".join(f"u{n % 3},{item}\n" for n, item in enumerate("abcdef")),
        sample="user,items\nu0,a b c\nu1,a b c\n",
    )
    files = written(tmp_path, "user,items\nu0,a b c\nu1,d e f\n", "user,items\nu1,f|a\nu0,d|c|b\n")
    path = podium.blend(folder, files, [2, 1], workdir=tmp_path).path
    assert path.read_text() == "user,items\nu0,b c a\nu1,f d e\n"


def test_faults_are_named_and_no_input_is_overwritten(stars, tmp_path):
    header = "user_id,business_id,prediction\n"
    whole, short = written(tmp_path, header + "a,x,4\nb,y,5\n", header + "a,x,4\n")
    for arguments, message in [
        (([whole, short],), "has no prediction for 1 of the 2 test rows"),
        (([whole],), "two files or more"),
        (([whole, whole], [1]), "2 files, and 1 weights"),
        (([whole, whole], [1, float("nan")]), "zero or more"),
        (([whole, whole], None, whole), "is one of the inputs"),
    ]:
        with pytest.raises(InputError, match=message):
            podium.blend(stars, *arguments, workdir=tmp_path)
