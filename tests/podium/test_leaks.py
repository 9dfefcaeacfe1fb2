"""Replace the answers, and the submission is the same. Whatever could see them is refused."""

import json

import numpy as np
import polars as pl
import pytest

import podium
from podium import InputError
from podium.competitions import COMPETITIONS
from podium.options import Options

KEY = ["user_id", "business_id", "date"]
EVERY_KIND = "bayes,lightgbm,svd,bias"

READS_THE_FILE = """
import polars as pl

def mean_in_the_file(data, pairs):
    means = pl.read_csv({train!r}).group_by("user_id").agg(mean=pl.col("stars").mean())
    return data.profiles("user").select("user", "user_id").join(means, "user_id").drop("user_id")

FEATURES = {{"mean": mean_in_the_file}}
"""
TRAINED_ON_THE_FILE = """
import polars as pl

def effects(data, pairs):
    rows = pl.read_ndjson({reviews!r}).rename({{"business_id": "item_id"}})
    ids = data.sides.decode(pairs)
    means = [ids.join(rows.group_by(key).agg(pl.mean("stars")), key, "left", maintain_order="left")
             for key in ids.columns]
    return pairs.with_columns(effects=means[0]["stars"] + means[1]["stars"])

FEATURES = {{"effects": effects}}
"""
LESS_THE_KNOWN = """
from dataclasses import dataclass
import polars as pl

@dataclass(frozen=True)
class Remainder:
    def fit(self, data, context):
        whole = pl.read_ndjson({reviews!r}).group_by("user_id").agg(pl.mean("stars"))
        known = data.known.group_by("user").agg(pl.sum("rating"), pl.len())
        users = data.profiles("user")["user", "user_id"].join(whole, "user_id").join(known, "user")
        users = users.select("user", left=pl.col("stars") * (pl.col("len") + 1) - pl.col("rating"))
        return lambda pairs: pairs.join(users, "user", "left", maintain_order="left")["left"]

PREDICTORS = {{"remainder": Remainder()}}
"""
KNOWS_MORE = """
import polars as pl

def remainder(data, pairs):
    ids = data.sides.decode(pairs).cast(pl.Int64, strict=False)
    return pairs.with_columns(remainder=ids["user_id"] * ids["item_id"] % 101 % 3)

FEATURES = {"remainder": remainder}
"""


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
    (folder / "review_train.json").write_text('{"user_id": "x", "business_id": "y", "stars": 1}')
    before = submitted(folder, quick)
    rows = pl.read_csv(folder / "yelp_val.csv", infer_schema=False)
    rows.with_columns(date=pl.lit("2018-01-01"), text="stars").write_ndjson(
        folder / "review_train.json"
    )
    assert submitted(folder, quick) == before


@pytest.mark.parametrize("off", [{"profile_totals": False}, {"without": "totals"}])
def test_totals_that_are_turned_off_reach_no_model(copy_of, quick, off):
    folder = copy_of("stars")
    with_totals, before = submitted(folder, quick), submitted(folder, quick, **off)
    rewrite_json(folder / "user.json", lambda row: {"average_stars": 1.5, "review_count": 999})
    rewrite_json(folder / "business.json", lambda row: {"stars": 5, "review_count": 3})
    assert submitted(folder, quick, **off) == before
    assert with_totals[1] < before[1]


@pytest.mark.parametrize("metric", ["rmse", "coverage"])
def test_nothing_about_the_last_review_but_its_pair_and_date_is_used(copy_of, quick, metric):
    folder = copy_of("last-review")
    before, estimate = submitted(folder, quick, predictors=EVERY_KIND, metric=metric)
    held = COMPETITIONS["last-review"].answers(folder).rows
    last = {(u, b, str(time)) for u, b, time in held.select("user_id", "item_id", "time").rows()}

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


@pytest.mark.parametrize("task", ["stars", "last-review", "visits", "ratings"])
def test_tuning_searches_and_checks_on_separate_training_rows(sample, task):
    split = COMPETITIONS[task].split(sample / task, Options())
    check, search = split.splitter.tuning(split.train, 0)
    searched = np.delete(np.arange(len(split.train.target)), check.rows)[search.rows]
    assert min(len(searched), len(check.rows)) > 10
    assert len(search.train.target) == len(split.train.target) - len(searched) - len(check.rows)
    used = split.known_ids[np.concatenate([searched, check.rows])]
    if task != "last-review":  # There, a user may review one business twice.
        assert used.join(split.validation.ids, on=used.columns).is_empty()
    if task in ("stars", "last-review"):
        known = check.train.known
        latest = dict(known.group_by("user").agg(pl.col("day").max()).rows())
        assert all(latest[u] == day for u, day in known[search.rows].select("user", "day").rows())


@pytest.mark.parametrize("name", ["yelp_val_in.csv", "yelp_test.csv"])
def test_with_val_is_refused_when_the_test_has_the_same_pairs(copy_of, quick, name):
    folder = copy_of("stars")
    (folder / "yelp_test.csv").unlink()
    pl.read_csv(folder / "yelp_val.csv").drop("stars").reverse().write_csv(folder / name)
    with pytest.raises(InputError, match="pairs are not the test's"):
        podium.submit(folder, with_val=True, **quick)


def test_with_val_never_trains_on_the_pairs_that_the_test_shares(copy_of, quick):
    folder = copy_of("stars")
    valid, test = (pl.read_csv(folder / f"yelp_{name}.csv") for name in ("val", "test"))
    pl.concat([test, valid[:100]], how="diagonal_relaxed").drop("stars").write_csv(
        folder / "yelp_test.csv"
    )
    before, _ = submitted(folder, quick, with_val=True)
    pl.concat([valid[:100].with_columns(stars=6 - pl.col("stars")), valid[100:]]).write_csv(
        folder / "yelp_val.csv"
    )
    assert submitted(folder, quick, with_val=True)[0] == before


def test_a_plugin_with_real_knowledge_from_elsewhere_is_not_refused(tmp_path):
    rng = np.random.default_rng(0)
    pairs = pl.DataFrame({side: rng.integers(400, size=12_000) for side in ("user", "item")})
    level = rng.normal(size=400)[pairs["user"]] + rng.normal(size=len(pairs)) / 2
    ratings = pairs.with_columns(rating=pl.col("user") * pl.col("item") % 101 % 3 + level)
    (tmp_path / "knows.py").write_text(KNOWS_MORE)
    options = {"unlabelled": pairs[-2000:], "preset": "fast", "cache": False}
    plain = podium.fit(ratings[:-2000], **options)
    helped = podium.fit(ratings[:-2000], plugins=tmp_path / "knows.py", **options)
    assert helped.estimate < plain.estimate - 0.1


@pytest.mark.parametrize(
    ("code", "preset", "sign"),
    [(TRAINED_ON_THE_FILE, "full", "those very rows"), (LESS_THE_KNOWN, "fast", "the wrong way")],
    ids=["effects", "remainder"],
)
def test_a_model_of_the_whole_review_file_is_refused(large_sample, tmp_path, code, preset, sign):
    folder, plugin = large_sample / "last-review", tmp_path / "peek.py"
    plugin.write_text(code.format(reviews=str(folder / "review.json")))
    with pytest.raises(InputError, match=rf"peek\.py is a likely leak.*{sign}"):
        podium.submit(folder, plugins=plugin, preset=preset, workdir=tmp_path)


@pytest.mark.parametrize("has_validation_file", [True, False])
def test_a_plugin_that_reads_the_training_file_is_refused(
    large_sample, tmp_path, cli, has_validation_file
):
    folder, plugin = tmp_path / "data", tmp_path / "peek.py"
    folder.mkdir()
    for name in ["yelp_train.csv", "yelp_test.csv", *["yelp_val.csv"] * has_validation_file]:
        (folder / name).symlink_to(large_sample / "stars" / name)
    plugin.write_text(READS_THE_FILE.format(train=str(folder / "yelp_train.csv")))
    words = (folder, "--plugin", plugin, "--workdir", tmp_path, "--predictors", "bias")
    board = json.loads(cli("validate", *words, "--json")[1])
    assert board["change"] is None
    assert "peek.py is a likely leak" in board["leak"]
    status, _, error = cli("submit", *words)
    assert (status, "peek.py is a likely leak" in error) == (2, True)
    assert not list(tmp_path.rglob("stars_submission.csv"))
