import json

import numpy as np
import polars as pl
import pytest

import podium
from features.errors import InputError
from podium.sample import write_sample
from validation.formats import VisitsFormat

PAIR = ["user_id", "business_id"]
SIDES = {"user.json", "business.json", "checkin.json", "tip.json", "photo.json"}
TINY = 0.05


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def first_line(path):
    return json.loads(path.read_bytes().splitlines()[0])


def matrix(path):
    return np.loadtxt(path, delimiter=",")


@pytest.fixture(scope="module")
def training(sample):
    return pl.read_csv(sample / "stars/yelp_train.csv")


@pytest.fixture(scope="module")
def held_out(sample):
    return pl.read_csv(sample / "stars/yelp_val.csv")


@pytest.fixture(scope="module")
def reviews(sample):
    return pl.read_ndjson(sample / "last-review/review.json")


def test_each_task_gets_its_files(tmp_path):
    folders = write_sample(tmp_path, scale=TINY)
    assert folders == [tmp_path / course for course in ("visits", "stars", "last-review")]
    assert {f.name: {path.name for path in f.iterdir()} for f in tmp_path.iterdir()} == {
        "visits": {
            "user-business.csv",
            "business.csv",
            "user-business_test.csv",
            "sample_bonus_submission.csv",
        },
        "stars": {"yelp_train.csv", "yelp_val.csv", "yelp_test.csv", "review_train.json", *SIDES},
        "last-review": {"review.json", *SIDES},
        "ratings": {"train.csv", "test.csv", "sample_submission.csv", "users.csv", "movies.csv"},
        "top-k": {"train.csv", "items.csv", "sample_submission.csv", "answers.csv"},
    }


def test_the_command_names_every_folder(tmp_path, cli):
    status, out, _ = cli("sample", tmp_path, "--scale", TINY, "--json")
    assert (status, set(json.loads(out)["folders"])) == (0, set(map(str, tmp_path.iterdir())))


def test_the_described_competition_has_half_stars_and_a_sample_that_fits(sample):
    folder = sample / "ratings"
    train, test = (pl.read_csv(folder / name) for name in ("train.csv", "test.csv"))
    assert set(train["rating"]) == set(np.arange(0.5, 5.5, 0.5))
    assert "rating" not in test
    assert test.join(train, ["userId", "movieId"]).is_empty()
    assert podium.check(folder / "sample_submission.csv", folder).rows == len(test)


def test_the_seed_decides_the_bytes(tmp_path):
    for name, seed in [("first", 1), ("again", 1), ("other", 2)]:
        write_sample(tmp_path / name, seed, TINY)
    assert contents(tmp_path / "first") == contents(tmp_path / "again")
    assert contents(tmp_path / "first") != contents(tmp_path / "other")


def test_writing_again_restores_what_is_missing(tmp_path):
    write_sample(tmp_path, scale=TINY)
    whole = contents(tmp_path)
    (tmp_path / "stars/tip.json").unlink()
    write_sample(tmp_path, scale=TINY)
    assert contents(tmp_path) == whole


def test_a_file_with_other_content_stops_everything(tmp_path):
    (tmp_path / "stars").mkdir()
    (tmp_path / "stars/yelp_val.csv").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"yelp_val\.csv: exists with other content"):
        write_sample(tmp_path, scale=TINY)
    assert contents(tmp_path) == before


def test_an_unwritable_folder_is_bad_input(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot write"):
        write_sample(tmp_path / "file", scale=TINY)


@pytest.mark.parametrize(("setting", "value"), [("scale", 0), ("scale", np.nan), ("seed", -1)])
def test_impossible_settings_are_refused(tmp_path, setting, value):
    with pytest.raises(InputError, match=setting):
        write_sample(tmp_path, **{setting: value})


def test_visits_has_heavy_test_users_with_erased_columns(sample):
    known = matrix(sample / "visits/user-business.csv")
    test = matrix(sample / "visits/user-business_test.csv")
    assert (known.shape, test.shape) == ((400, 200), (5, 200))
    assert not test[:, :100].any()
    assert test.sum(axis=1).mean() > 1.5 * known[:, 100:].sum(axis=1).mean()
    assert len(pl.read_csv(sample / "visits/business.csv", has_header=False)) == 200
    assert VisitsFormat.like(sample / "visits/sample_bonus_submission.csv") == VisitsFormat(5)


def test_visible_visits_tell_of_hidden_ones(sample):
    hidden, visible = np.hsplit(matrix(sample / "visits/user-business.csv"), [100])
    seen, new = visible[:300], visible[300:]
    weights = np.linalg.solve(seen.T @ seen + 30 * np.eye(100), seen.T @ hidden[:300])
    ridge_error = np.mean((new @ weights - hidden[300:]) ** 2)
    assert ridge_error < 0.92 * np.mean((hidden[:300].mean(axis=0) - hidden[300:]) ** 2)


def test_splits_share_no_pair_and_some_ids_are_cold(sample, training, held_out):
    test = pl.read_csv(sample / "stars/yelp_test.csv")
    assert test.columns == PAIR
    pairs = pl.concat([training[PAIR], held_out[PAIR], test])
    assert pairs.n_unique() == len(pairs) == 4000
    for key in PAIR:
        assert set(pairs[key]) > set(training[key])
        assert pairs[key].str.starts_with("-").any()


def test_review_text_covers_the_training_rows_alone(sample, training):
    reviews = pl.read_ndjson(sample / "stars/review_train.json")
    assert reviews.select(*PAIR, pl.col("stars").cast(pl.Float64)).equals(training)


def test_planted_biases_beat_the_mean(training, held_out):
    mean = training["stars"].mean()
    for key in PAIR:
        shrunk = (pl.col("stars") - mean).sum() / (pl.len() + 3)
        biases = training.group_by(key).agg(shrunk.alias(f"{key}_bias"))
        held_out = held_out.join(biases, on=key, how="left").fill_null(0)
    error = held_out["stars"] - mean - held_out["user_id_bias"] - held_out["business_id_bias"]
    assert (error**2).mean() ** 0.5 < 0.92 * held_out["stars"].std()


def test_words_follow_the_stars(reviews):
    words = reviews.select("stars", word=pl.col("text").str.extract_all(r"\w+")).explode("word")
    tones = words.group_by("word").agg(pl.col("stars").mean(), pl.len()).filter(pl.col("len") > 50)
    assert tones["stars"].min() < 2.5
    assert tones["stars"].max() > 4.5


def test_totals_count_every_review_and_more(sample, reviews):
    users = pl.read_ndjson(sample / "last-review/user.json")
    rows = users.join(reviews.group_by("user_id").agg(pl.len(), pl.mean("stars")), on="user_id")
    assert len(users) > len(rows) == reviews["user_id"].n_unique()
    assert (rows["review_count"] >= rows["len"]).all()
    complete = rows.filter(pl.col("review_count") == pl.col("len"))
    assert 0 < len(complete) < len(rows)
    np.testing.assert_allclose(complete["average_stars"], complete["stars"], atol=0.0051)


def test_businesses_have_half_stars_and_chains(sample):
    businesses = pl.read_ndjson(sample / "stars/business.json")
    assert set(businesses["stars"]) <= set(np.arange(1, 5.5, 0.5))
    assert businesses["name"].is_duplicated().any()


def test_some_last_reviews_tie(reviews):
    latest = reviews.filter(pl.col("date") == pl.col("date").max().over("user_id"))
    assert 0.15 < (latest.group_by("user_id").len()["len"] > 1).mean() < 0.6


def test_the_rating_tasks_come_in_different_vintages(sample):
    assert "likes" in first_line(sample / "stars/tip.json")
    assert "compliment_count" in first_line(sample / "last-review/tip.json")
    assert isinstance(first_line(sample / "stars/checkin.json")["time"], dict)
    assert isinstance(first_line(sample / "last-review/checkin.json")["date"], str)
