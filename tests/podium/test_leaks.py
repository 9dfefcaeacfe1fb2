"""Replace the answers, and the submission is the same byte for byte."""

import json

import numpy as np
import polars as pl
import pytest
from podium.tasks import load_task

import podium
from podium.options import Options

KEY = ["user_id", "business_id", "date"]
EVERY_KIND = "bayes,lightgbm,svd,bias"


def rewrite_json(path, change):
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    path.write_text("".join(json.dumps(row | change(row)) + "\n" for row in rows))


def submitted(folder, quick, **options):
    result = podium.submit(folder, cache=False, **quick, **options)
    return result.path.read_bytes(), result.estimate


@pytest.mark.parametrize("test_file", ["yelp_test.csv", "yelp_val.csv"])
def test_stars_in_the_validation_and_test_files_change_nothing(copy_of, quick, test_file):
    folder = copy_of("stars")
    options = {"predictors": EVERY_KIND, "test": folder / test_file}
    before, estimate = submitted(folder, quick, **options)
    for name in ("yelp_val.csv", "yelp_test.csv"):
        rows = pl.read_csv(folder / name, infer_schema=False)
        rows.with_columns(stars=pl.int_range(pl.len()) % 5 + 1).write_csv(folder / name)
    after, scrambled_estimate = submitted(folder, quick, **options)
    assert after == before
    assert scrambled_estimate > estimate + 0.5


def test_reviews_of_validation_pairs_change_nothing(copy_of, quick):
    folder = copy_of("stars")
    (folder / "review_train.json").write_text("")
    before = submitted(folder, quick)
    rows = pl.read_csv(folder / "yelp_val.csv", infer_schema=False)
    rows.with_columns(date=pl.lit("2018-01-01"), text="stars").write_ndjson(
        folder / "review_train.json"
    )
    assert submitted(folder, quick) == before


def test_no_profile_totals_makes_the_totals_irrelevant(copy_of, quick):
    folder = copy_of("stars")
    with_totals, before = (submitted(folder, quick, profile_totals=on) for on in (True, False))
    rewrite_json(folder / "user.json", lambda row: {"average_stars": 1.5, "review_count": 999})
    rewrite_json(folder / "business.json", lambda row: {"stars": 5, "review_count": 3})
    assert submitted(folder, quick, profile_totals=False) == before
    assert with_totals[1] < before[1]


@pytest.mark.parametrize("metric", ["rmse", "coverage"])
def test_nothing_about_the_last_review_but_its_pair_and_date_is_used(copy_of, quick, metric):
    folder = copy_of("last-review")
    before, estimate = submitted(folder, quick, predictors=EVERY_KIND, metric=metric)
    held = load_task("last-review").answers(folder).rows
    last = {
        (u, b, str(time)) for u, b, time in held.select("user_id", "business_id", "time").rows()
    }

    # Where a user reviewed one business twice at once, the later line is the one held out.
    reviews = pl.read_ndjson(folder / "review.json").unique(KEY, keep="last")
    last_ids = {row[0] for row in reviews.select("review_id", *KEY).rows() if row[1:] in last}

    def scramble(review):
        changed = {"stars": review["stars"] % 5 + 1, "text": "changed", "useful": 99}
        return changed if review["review_id"] in last_ids else {}

    rewrite_json(folder / "review.json", scramble)
    rewrite_json(folder / "user.json", lambda row: {"average_stars": 1.5, "review_count": 9})
    rewrite_json(folder / "business.json", lambda row: {"stars": 5, "review_count": 3})
    with (folder / "tip.json").open("a") as tips:
        for user, business, date in sorted(last):
            tip = {"user_id": user, "business_id": business, "date": date[:10], "text": "awful"}
            tips.write(json.dumps(tip) + "\n")
    after, scrambled_estimate = submitted(folder, quick, predictors=EVERY_KIND, metric=metric)
    assert after == before
    assert abs(scrambled_estimate - estimate) > 0.1


def test_answers_left_in_the_visits_test_file_are_ignored(copy_of, quick):
    folder = copy_of("visits")
    before = submitted(folder, quick, predictors="lightgbm,autoencoder")
    test = np.loadtxt(folder / "user-business_test.csv", int, delimiter=",")
    test[:, :100:2] = 1
    np.savetxt(folder / "user-business_test.csv", test, "%d", ",")
    assert submitted(folder, quick, predictors="lightgbm,autoencoder") == before
    assert "250 visits" in podium.submit(folder, **quick).notes[0]


@pytest.mark.parametrize("task", ["stars", "last-review", "visits"])
def test_tuning_searches_and_checks_on_separate_training_rows(sample, task):
    competition = load_task(task).load(sample / task, Options())
    search, check = competition.tuning_rows(0)
    assert min(len(search), len(check)) > 10
    assert not set(search) & set(check)
    used = competition.known_ids[np.concatenate([search, check])]
    if task != "last-review":  # There, a user may review one business twice.
        assert used.join(competition.graded.ids, on=used.columns).is_empty()
    if task != "visits":
        known = competition.graded.data.known.with_row_index()
        rest = known.filter(~pl.col("index").is_in(check.tolist()))
        latest = dict(rest.group_by("user").agg(pl.col("day").max()).rows())
        assert all(latest[user] == day for user, day in known[search].select("user", "day").rows())
