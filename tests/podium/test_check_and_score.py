import json
import subprocess
import sys

import pytest

import podium
from podium import InputError


@pytest.fixture
def write(tmp_path):
    def write(name, *lines):
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines))
        return tmp_path / name

    return write


def test_a_failed_check_exits_with_1_and_names_the_line(sample, write, cli):
    status, out, _ = cli(
        "check", write("a.csv", "user_id,business_id,prediction"), sample / "stars"
    )
    assert status == 1
    assert "a.csv, line 1: the header must be exactly" in out


def test_score_matches_by_pair_and_counts_misses(write, cli):
    truth = write("truth.csv", "user_id,business_id,stars", "a,x,5", "b,x,1", "a,x,4", "c,y,3")
    file = write("f.csv", "business_id;user_id;prediction", "x;b;3", "x;a;5", "x;a;4.0", "z;z;1")
    result = json.loads(cli("score", file, truth, "--json")[1])
    assert (result["rows"], result["misses"]) == (3, 1)
    assert result["scores"]["rmse"]["value"] == pytest.approx((4 / 3) ** 0.5)
    assert result["course"]["errors"][">=2 and <3"] == 1


def test_score_compares_two_files(write, cli):
    def ratings(name, column, value):
        return write(name, f"user_id,business_id,{column}", *(f"{n},b,{value}" for n in range(50)))

    files = ratings("near.csv", "prediction", 3.5), ratings("truth.csv", "stars", 4)
    out = cli("score", *files, "--against", ratings("far.csv", "prediction", 2))[1]
    assert "rmse is better by 1.5000" in out
    assert "more than noise" in out


def test_score_of_visits(write):
    result = podium.score(write("f.csv", "1,0,0", "1,1,0"), write("t.csv", "1,1,0", "0,0,0"))
    assert (result.scores["f1"].value, result.scores["user-f1"].value) == pytest.approx(
        (0.4, 2 / 3)
    )
    with pytest.raises(InputError, match="is 1 by 3, but the answers are 2 by 3"):
        podium.score(write("short.csv", "1,0,0"), write("t.csv", "1,1,0", "0,0,0"))


def test_an_erased_folder_holds_no_answers(sample):
    with pytest.raises(InputError, match="holds no answers"):
        podium.score(sample / "visits" / "sample_bonus_submission.csv", sample / "visits")


def imported_by(code, cwd=None):
    script = f"import sys\n{code}\nprint(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.split())


def test_heavy_libraries_wait_until_they_are_used():
    assert not imported_by("import podium.cli") & {"numpy", "polars"}
    tasks = imported_by("import podium.tasks.stars, podium.tasks.visits, podium.commands.score")
    assert not tasks & {"numba", "lightgbm", "xgboost", "surprise", "optuna", "jax", "matplotlib"}
    assert not tasks & {"scipy.linalg", "scipy.special"}


def test_a_features_file_in_the_notebooks_folder_does_not_hide_podiums_own(write, tmp_path):
    write("features.py", "raise SystemExit('the wrong module')")
    assert "features.errors" in imported_by("import podium", cwd=tmp_path)
