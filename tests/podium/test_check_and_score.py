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


def test_a_described_folder_wants_its_samples_rows(sample, write, cli):
    folder = sample / "ratings"
    header, *rows = (folder / "sample_submission.csv").read_text().splitlines()
    status, out, _ = cli("check", write("a.csv", header, *rows), folder, "--json")
    assert (status, json.loads(out)["task"], json.loads(out)["rows"]) == (0, "ratings", len(rows))
    status, out, _ = cli("check", write("a.csv", header, *rows[:-1]), folder)
    assert status == 1
    assert f"missing rows: expected {len(rows)}, found {len(rows) - 1}" in out


def test_score_matches_by_pair(write, cli):
    truth = write("truth.csv", "user_id,business_id,stars", "a,x,5", "b,x,1", "a,x,4")
    file = write("f.csv", "business_id;user_id;prediction", "x;b;3", "x;a;5", "x;a;4.0", "z;z;1")
    result = json.loads(cli("score", file, truth, "--json")[1])
    assert (result["ok"], result["rows"], result["misses"]) == (True, 3, 0)
    assert result["scores"]["rmse"]["value"] == pytest.approx((4 / 3) ** 0.5)
    assert result["course"]["errors"][">=2 and <3"] == 1


def test_a_file_that_misses_rows_gets_no_score(write):
    truth = write("truth.csv", "user_id,business_id,stars", "a,x,5", "b,x,1")
    whole = write("whole.csv", "user_id,business_id,prediction", "a,x,5", "b,x,2")
    part = write("part.csv", "user_id,business_id,prediction", "a,x,5")
    for result in (podium.score(part, truth), podium.score(whole, truth, against=part)):
        assert (result.ok, result.misses, result.scores, result.gains) == (False, 1, {}, {})
        assert "part.csv has no prediction for 1 of the 2 rows, first for row 2" in result.fault


@pytest.mark.parametrize("given", [0, 1])
def test_missing_rows_are_counted_and_exit_with_1(write, cli, given):
    rows = [f"u{n},x,{n - 10}" for n in range(48)]
    truth = write("truth.csv", "user,item,rating", *rows)
    status, out, _ = cli("score", write("f.csv", "user,item,guess", *rows[:given]), truth, "--json")
    result = json.loads(out)
    assert (status, result["rows"], result["misses"], result["scores"]) == (
        1,
        given,
        48 - given,
        {},
    )


def test_scores_are_a_table_in_a_notebook_and_few_rows_claim_nothing(write):
    truth = write("t.csv", "user,item,rating", "a,x,-8", "b,x,9")
    near = write("near.csv", "user,item,rating", "a,x,-7", "b,x,8")
    html = podium.score(truth, truth, against=near, metric="mae")._repr_html_()
    assert "<tr><td>mae</td><td>0.0000 (no interval)</td><td>1.0000 better" in html
    assert "too few users to tell it from noise" in html


def test_unclipped_predictions_fall_in_the_outer_bands(write):
    truth = write("truth.csv", "user_id,business_id,stars", "a,x,5", "b,x,1")
    file = write("f.csv", "user_id,business_id,prediction", "a,x,0.9", "b,x,6.1")
    course = podium.score(file, truth).course
    assert course["errors"][">=4"] == 2
    assert {band for band, count in course["signed_errors"].items() if count} == {"<-4", ">=4"}


@pytest.mark.parametrize(
    ("truth", "file"),
    [
        ("Id,Expected,Usage 1,-8,Public 2,40,Private", "Id,Expected 2,37 1,-4"),
        ("Id,Prediction r1_c1,-8 r1_c2,40", "Id,Prediction r1_c2,37 r1_c1,-4"),
        ("userId,movieId,rating,timestamp 1,1,-8,9 1,2,40,9", "item,user,guess 2,1,37 1,1,-4"),
        ("Id,user,item,rating 1,a,x,-8 2,a,y,40", "Id,rating 2,37 1,-4"),
        ("row,col,value 1,1,-8 1,2,40", "row,col,value 1,2,37 1,1,-4"),
        ("rating -8 40", "rating -4 37"),
    ],
)
def test_any_competitions_file_is_scored_on_its_own_scale(write, truth, file):
    result = podium.score(write("f.csv", *file.split()), write("t.csv", *truth.split()))
    assert (result.scores["mae"].value, result.course) == (3.5, {})


def test_part_of_a_key_matches_nothing(write):
    truth = write("t.csv", "user,item,rating", "a,x,1", "a,y,2")
    with pytest.raises(InputError, match="needs a header with the answers' id columns"):
        podium.score(write("f.csv", "user,rating", "a,1"), truth)


def test_a_described_folder_is_scored_by_its_validation_or_test_table(write, tmp_path):
    write("train.csv", "user,item,rating", "a,x,10")
    write("sample_submission.csv", "Id,rating", "2,0", "1,0")
    write("competition.toml", 'metric = "mae"')
    file = write("submission.csv", "Id,rating", "2,70", "1,20")
    write("test.csv", "Id,user,item,rating", "1,a,y,0", "2,b,x,0")
    with pytest.raises(InputError, match="holds no answers"):
        podium.score(file, tmp_path)
    write("test.csv", "Id,user,item,rating", "1,a,y,20", "2,b,x,80")
    result = podium.score(file, tmp_path)
    assert (result.metric, result.scores["mae"].value) == ("mae", 5)

    write("val.csv", "Id,user,item,rating", "1,c,x,50", "2,c,y,60")
    with pytest.raises(InputError, match="id columns"):
        podium.score(file, tmp_path)
    file = write("submission.csv", "user,item,prediction", "c,y,61", "c,x,51")
    assert podium.score(file, tmp_path).scores["mae"].value == 1


def test_score_compares_two_files(write, cli):
    def ratings(name, column, value):
        return write(name, f"user_id,business_id,{column}", *(f"{n},b,{value}" for n in range(50)))

    files = ratings("near.csv", "prediction", 3.5), ratings("truth.csv", "stars", 4)
    out = cli("score", *files, "--against", ratings("far.csv", "prediction", 2))[1]
    assert "rmse is 1.5000 better" in out
    assert "more than noise" in out


def test_score_of_visits(write):
    result = podium.score(write("f.csv", "1,0,0", "1,1,0"), write("t.csv", "1,1,0", "0,0,0"))
    assert (result.scores["f1"].value, result.scores["user-f1"].value) == pytest.approx(
        (0.4, 2 / 3)
    )
    with pytest.raises(InputError, match="is 1 by 3, but must be 2 by 3"):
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
    loaded = imported_by("import podium.commands.check, podium.commands.score")
    assert not loaded & {"numba", "lightgbm", "xgboost", "surprise", "optuna", "jax", "matplotlib"}
    assert not loaded & {"scipy.linalg", "scipy.special"}


def test_a_features_file_in_the_notebooks_folder_does_not_hide_podiums_own(write, tmp_path):
    write("features.py", "raise SystemExit('the wrong module')")
    assert "features.errors" in imported_by("import podium", cwd=tmp_path)


@pytest.mark.parametrize(
    "lists", ["items,user_id\n7 8,1\n", "user_id,items,note\n1,7 8,my best try\n"]
)
def test_lists_are_scored_from_whichever_column_has_them(tmp_path, lists):
    (file := tmp_path / "lists.csv").write_text(lists)
    (truth := tmp_path / "truth.csv").write_text("user_id,item_id\n1,8\n")
    assert podium.score(file, truth, metric="MAP@2").scores["map@2"].value == 0.5
    assert podium.score(file, truth).metric == "map@2"


@pytest.mark.parametrize(
    ("mine", "answers", "message"),
    [
        ("Id\n1\n", "Id,rating\n1,4\n", "has no column of predictions"),
        ("Id,rating\n1,about 4\n", "Id,rating\n1,4\n", "line 2: rating is 'about 4'"),
        ("user_id,items\n1,7 8\n", "user_id\n1\n", "has no column of lists"),
    ],
)
def test_a_file_that_lacks_its_values_gets_no_score(tmp_path, mine, answers, message):
    (file := tmp_path / "mine.csv").write_text(mine)
    (truth := tmp_path / "truth.csv").write_text(answers)
    with pytest.raises(podium.InputError, match=message):
        podium.score(file, truth)
