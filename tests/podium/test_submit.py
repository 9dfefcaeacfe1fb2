import json

import numpy as np
import polars as pl
import pytest

import podium
from podium import InputError

TASKS = ["visits", "stars", "last-review", "ratings"]


def predictions(path):
    return pl.read_csv(path, new_columns=["user", "business", "stars"], infer_schema=False)


@pytest.mark.parametrize("task", TASKS)
def test_the_default_run_writes_a_valid_file_and_beats_the_baseline(sample, tmp_path, cli, task):
    status, out, _ = cli("submit", sample / task, "--workdir", tmp_path, "--json")
    result = json.loads(out)
    assert (status, result["task"]) == (0, task)
    assert result["interval"][0] < result["estimate"] < result["interval"][1]
    assert cli("check", result["path"], sample / task)[0] == 0

    board = podium.validate(sample / task, workdir=tmp_path)
    assert board.entries[0].score.value == result["estimate"]
    assert board.entries[-1].behind.value > 0


def test_five_users_give_exactly_a_thousand_bytes_and_a_word_on_the_interval(sample, tmp_path, cli):
    out = cli("submit", sample / "visits", "--workdir", tmp_path, "--stacker", "vote")[1]
    assert (tmp_path / "bonus_submission.csv").stat().st_size == 1000
    assert all(words in out for words in ("only 5 users", "quorum", "user-f1", "Course points"))


def test_the_sample_submission_sets_the_line_ends(copy_of, quick):
    folder = copy_of("visits")
    (folder / "sample_bonus_submission.csv").write_bytes(
        b"\r\n".join([b",".join([b"0"] * 100)] * 5)
    )
    content = podium.submit(folder, **quick).path.read_bytes()
    assert (content.count(b"\r\n"), len(content)) == (4, 5 * 199 + 8)


def test_the_same_seed_gives_the_same_bytes_and_another_seed_does_not(sample, quick):
    first, again, other = (
        podium.submit(sample / "stars", cache=False, seed=seed, **quick).path.read_bytes()
        for seed in (0, 0, 1)
    )
    assert first == again != other


def test_every_test_row_is_answered_in_order(copy_of, quick):
    folder = copy_of("stars")
    trained = (folder / "yelp_train.csv").read_text().splitlines()[1].rpartition(",")[0]
    pairs = [trained, "007,7", "7,007", trained, "007,7"]
    (folder / "yelp_test.csv").write_text("\n".join(["user_id,business_id", *pairs]))
    rows = predictions(podium.submit(folder, **quick).path)
    assert [f"{user},{business}" for user, business, _ in rows.rows()] == pairs
    assert rows.n_unique() == 3


def test_the_estimate_is_the_score_of_the_validation_file(sample, quick):
    folder = sample / "stars"
    result = podium.submit(folder, test=folder / "yelp_val.csv", **quick)
    assert podium.score(result.path, folder).scores["rmse"].value == pytest.approx(result.estimate)


def test_with_val_trains_on_it_after_scoring(copy_of, quick):
    folder = copy_of("stars")
    plain = podium.submit(folder, folder.parent / "plain.csv", **quick)
    refitted = podium.submit(folder, with_val=True, **quick)
    assert refitted.measured == plain.measured
    assert refitted.estimate == pytest.approx(plain.estimate, abs=0.03)
    assert refitted.path.read_bytes() != plain.path.read_bytes()


def test_without_a_validation_file_a_tenth_gives_the_estimate(copy_of, quick):
    folder = copy_of("stars")
    (folder / "yelp_val.csv").unlink()
    tenth = round(len(pl.read_csv(folder / "yelp_train.csv")) / 10)
    assert podium.submit(folder, **quick).basis.startswith(f"{tenth} training rows")


def test_coverage_has_its_own_file_and_beats_the_mean_at_it(sample, quick):
    folder = sample / "last-review"
    mean, aimed = (podium.submit(folder, metric=m, **quick) for m in ("rmse", "coverage"))
    assert aimed.path.name == "last_review_coverage_submission.csv"
    assert aimed.estimate > mean.scores["coverage"][0]
    assert podium.score(aimed.path, folder).scores["coverage"].value == pytest.approx(
        aimed.estimate
    )
    assert predictions(aimed.path)["user"].is_sorted()


def test_last_review_with_a_test_file_holds_out_the_latest_reviews(sample, quick):
    folder, test = sample / "last-review", sample / "stars" / "yelp_test.csv"
    result = podium.submit(folder, test=test, **quick)
    assert podium.check(result.path, folder, test=test).ok
    assert "latest training rows" in result.basis


def stars_folder(folder, train, test):
    folder.mkdir()
    for name, header, rows in (("train", ",stars", train), ("test", "", test)):
        lines = [f"user_id,business_id{header}", *(",".join(map(str, row)) for row in rows)]
        (folder / f"yelp_{name}.csv").write_text("\n".join(lines) + "\n")
    return folder


@pytest.mark.parametrize("preset", ["fast", "full"])
@pytest.mark.parametrize(
    ("train", "test", "low", "high"),
    [
        pytest.param([(n % 3, n % 4, n % 5 + 1) for n in range(10)], [(0, 1)], 1.5, 4.5, id="ten"),
        pytest.param([("u", n, n % 2 + 4) for n in range(30)], [("u", 99)], 4, 5, id="one user"),
        pytest.param([(n % 7, n % 9, 4) for n in range(60)], [(1, 2)], 3.95, 4.05, id="all equal"),
        pytest.param([(n, n, n % 2 + 1) for n in range(40)], [("x", "y")], 1, 2, id="all unknown"),
        pytest.param([(n % 7, n % 9, 2.5) for n in range(60)], [(1, 2)], 2.3, 2.7, id="half stars"),
        pytest.param([(n % 7, n % 9, n % 5 + 1) for n in range(60)], [], 1, 5, id="empty test"),
    ],
)
def test_small_and_odd_folders_work(tmp_path, preset, train, test, low, high):
    folder = stars_folder(tmp_path / "data", train, test)
    lines = podium.submit(folder, preset=preset, workdir=tmp_path).path.read_text().splitlines()
    assert len(lines) == len(test) + 1
    assert all(low <= float(line.split(",")[2]) <= high for line in lines[1:])


@pytest.mark.parametrize("task", ["stars", "last-review"])
def test_an_empty_test_file_gives_only_the_header(sample, tmp_path, quick, task):
    (tmp_path / "none.csv").write_text("user_id,business_id\n")
    result = podium.submit(sample / task, test=tmp_path / "none.csv", **quick)
    assert result.path.read_text() == "user_id, business_id, prediction\n"


def test_visits_for_one_user_with_no_visits_and_for_none(copy_of, tmp_path):
    folder = copy_of("visits")
    (folder / "sample_bonus_submission.csv").unlink()
    width = len((folder / "business.csv").read_text().splitlines())
    np.savetxt(folder / "user-business_test.csv", np.zeros((1, width)), "%d", ",")
    assert podium.submit(folder, workdir=tmp_path).path.stat().st_size == 200
    (folder / "user-business_test.csv").write_text("")
    with pytest.raises(InputError, match="is empty"):
        podium.submit(folder, workdir=tmp_path)


def test_folders_that_cannot_work_say_why(sample, copy_of, tmp_path, quick):
    def refusal(folder, **options):
        with pytest.raises(InputError) as error:
            podium.submit(folder, **quick | options)
        return str(error.value)

    assert "no such folder" in refusal(tmp_path / "absent")
    assert "no competition files" in refusal(tmp_path)
    assert "has 1 rating" in refusal(stars_folder(tmp_path / "one", [(1, 2, 3)], []))
    assert "choose from: rmse" in refusal(sample / "stars", metric="f1")
    assert "no predictor 'ease'" in refusal(sample / "stars", predictors="ease")
    assert "no feature group" in refusal(sample / "stars", without="nothing")

    mixed = copy_of("stars")
    (mixed / "reviews.csv").write_text("user_id,business_id,stars,date\na,b,3,2018-01-01\n")
    assert "choose one with --task" in refusal(mixed)
    assert "no user has 5 reviews" in refusal(mixed, task="last-review")

    visits = copy_of("visits", "visits")
    (visits / "user-business_test.csv").write_text("0,1\n" * 5)
    assert "has 2 columns" in refusal(visits)


def test_bad_input_exits_with_2_and_keeps_users_text_harmless(tmp_path, cli):
    folder = stars_folder(tmp_path / "[bold]\x1b[31m", [("a", "b", 7)], [])
    status, out, error = cli("submit", folder, "--workdir", tmp_path, "--json")
    assert (status, out) == (2, "")
    assert "[bold]\\x1b[31m/yelp_train.csv, line 2: stars is '7'" in error


def test_an_undated_validation_table_cannot_join_dated_training_rows(copy_of, quick):
    folder = copy_of("ratings")
    train = pl.read_csv(folder / "train.csv")
    train[300:].write_csv(folder / "train.csv")
    train[:300].drop("timestamp").write_csv(folder / "val.csv")
    with pytest.raises(podium.InputError, match="needs dates in the validation table"):
        podium.submit(folder, with_val=True, **quick)
