"""The estimate is of the graded score, on folders as people really assemble them."""

import json

import numpy as np
import polars as pl
import pytest

import podium

PAIR = ["user_id", "business_id"]
SIDES = [("user", "user_id", "average_stars"), ("business", "business_id", "stars")]


@pytest.fixture(scope="module")
def rows(large_sample):
    """The training, validation and test ratings."""
    train, valid = (pl.read_csv(large_sample / "stars" / f"yelp_{n}.csv") for n in ("train", "val"))
    return train, valid[::2], valid[1::2]


@pytest.fixture
def graded(tmp_path, quick):
    """Lays out a `stars` folder and submits it. Gives the result, and the file's true RMSE."""

    def submit(train, valid, test, counted=None, averaged=None, **options):
        folder = tmp_path / f"data{len(list(tmp_path.iterdir()))}"
        folder.mkdir()
        for name, table in {"train": train, "val": valid, "test": test.select(PAIR)}.items():
            if table is not None:
                table.write_csv(folder / f"yelp_{name}.csv")
        for name, key, average in SIDES if counted else ():
            counts = pl.concat(counted).group_by(key).len("review_count")
            mean = (
                pl.mean("stars").round(2) if name == "user" else (pl.mean("stars") * 2).round() / 2
            )
            means = pl.concat(averaged or counted).group_by(key).agg(mean.alias(average))
            counts.join(means, key, "left").sort(key).write_ndjson(folder / f"{name}.json")
        result = podium.submit(folder, **quick, **options)
        return result, rmse(pl.read_csv(result.path)[:, 2], test["stars"])

    return submit


def rmse(predictions, truth):
    return float(np.sqrt(np.mean((np.asarray(predictions) - np.asarray(truth)) ** 2)))


def is_inside(score, result):
    return result.interval[0] <= score <= result.interval[1]


def test_totals_that_cover_the_test_are_used(rows, graded):
    (result, score), (_, without) = graded(*rows, counted=rows), graded(*rows)
    assert score < without - 0.05
    assert is_inside(score, result)


@pytest.mark.parametrize(
    ("counted", "averaged", "has_validation_file"),
    [(1, 1, True), (2, 2, True), (3, 1, True), (3, 2, True), (1, 1, False), (3, 1, False)],
)
def test_totals_that_miss_the_test_cost_nothing(
    rows, graded, counted, averaged, has_validation_file
):
    train, valid, test = rows
    tables = train, valid if has_validation_file else None, test, rows[:counted], rows[:averaged]
    (result, score), (_, without) = graded(*tables), graded(*tables, profile_totals=False)
    assert score <= without + 0.003
    assert is_inside(score, result)
    assert any("are not used" in note for note in result.notes)


def test_a_doubled_training_file_is_the_clean_one(rows, graded):
    train, _, test = rows
    (clean, expected), (doubled, score) = (
        graded(pl.concat([train] * copies), None, test) for copies in (1, 2)
    )
    assert (doubled.estimate, doubled.interval, score) == (clean.estimate, clean.interval, expected)


def test_validation_rows_in_the_training_file_do_not_flatter_the_estimate(rows, graded):
    train, valid, test = rows
    (clean, _), (result, score) = graded(*rows), graded(pl.concat([train, valid]), valid, test)
    assert result.measured == clean.measured
    assert is_inside(score, result)


def test_a_test_of_new_users_is_estimated_by_new_users(rows, graded):
    train, valid, test = rows
    is_new = pl.col("user_id").is_in(test["user_id"].unique().sort()[::2].implode())
    result, score = graded(train.filter(~is_new), valid.filter(~is_new), test.filter(is_new))
    assert "new users" in result.basis
    assert is_inside(score, result)


def test_one_validation_row_gives_no_interval_of_zero_width(rows, graded):
    train, valid, test = rows
    result, score = graded(train, valid[:1], test)
    assert is_inside(score, result)
    alone, _ = graded(train, valid[:1], valid[:1])
    assert alone.interval is None or np.ptp(alone.interval) > 0.05


def test_a_doubled_review_file_is_the_clean_one(copy_of, quick):
    folder = copy_of("last-review")
    clean = podium.submit(folder, folder.parent / "clean.csv", **quick)
    (folder / "review.json").write_bytes((folder / "review.json").read_bytes() * 2)
    doubled = podium.submit(folder, **quick)
    assert (doubled.estimate, doubled.path.read_bytes()) == (
        clean.estimate,
        clean.path.read_bytes(),
    )


def test_a_repeat_visit_on_another_day_is_no_copy(copy_of, quick):
    folder = copy_of("last-review")
    reviews = pl.read_ndjson(folder / "review.json")
    again = reviews[:200].with_columns(date=pl.lit("2009-01-01 12:00:00"))
    pl.concat([reviews, again.unique(PAIR)]).write_ndjson(folder / "review.json")
    result = podium.submit(folder, **quick)
    assert f"{len(reviews) + len(again.unique(PAIR)):,} reviews" in result.inputs[0]
    assert not any("copies" in note for note in result.notes)


def test_a_doubled_visits_matrix_is_the_clean_one(copy_of, quick):
    folder = copy_of("visits")
    clean = podium.submit(folder, folder.parent / "clean.csv", **quick)
    (folder / "user-business.csv").write_bytes((folder / "user-business.csv").read_bytes() * 2)
    doubled = podium.submit(folder, **quick)
    assert (doubled.estimate, doubled.path.read_bytes()) == (
        clean.estimate,
        clean.path.read_bytes(),
    )


def generated(noise, users=600, size=20_000):
    """Ratings in the order of their days. `noise` gives each one's spread, from its row."""
    rng = np.random.default_rng(0)
    activity = rng.lognormal(0, 1, users)
    user, item = rng.choice(users, size, p=activity / activity.sum()), rng.integers(2000, size=size)
    rows = pl.DataFrame({"user": user, "item": item}).unique(maintain_order=True)
    rows = rows.with_columns(time=1_400_000_000 + pl.int_range(pl.len()) * 5000)
    level = rng.normal(size=users)[rows["user"]] + rng.normal(size=2000)[rows["item"]] / 2
    return rows.with_columns(rating=pl.lit(pl.Series(rng.normal(size=len(rows)))) * noise + level)


def fitted(train, test, **options):
    model = podium.fit(train, unlabelled=test, preset="fast", cache=False, **options)
    return model, rmse(model.predict(test), test["rating"])


def test_a_test_with_equally_many_rows_of_each_user_is_weighted_for():
    ratings = generated(pl.when(pl.len().over("user") < 30).then(2.0).otherwise(0.5)).drop("time")
    is_tested = pl.int_range(pl.len()).over("user") < 3
    model, score = fitted(ratings.filter(~is_tested), ratings.filter(is_tested))
    _, easier = fitted(ratings[:-2000], ratings[-2000:])
    assert is_inside(score, model)
    assert not is_inside(easier, model)


@pytest.mark.parametrize("told", [{}, {"holdout": "latest"}])
def test_a_later_test_is_estimated_by_the_latest_rows(told):
    ratings = generated(pl.when(pl.int_range(pl.len()) > pl.len() * 0.7).then(2.0).otherwise(0.5))
    test = ratings[-2000:].drop("time") if told else ratings[-2000:]
    model, score = fitted(ratings[:-2000], test, **told)
    assert is_inside(score, model)
    assert model.interval[0] > 1.5


def test_a_later_test_of_reviews_is_estimated_by_the_latest_reviews(large_sample, tmp_path, cli):
    reviews = pl.read_ndjson(large_sample / "last-review" / "review.json").sort("date")
    reviews[:-2000].write_ndjson(tmp_path / "review.json")
    reviews[-2000:].select(*PAIR, "date").write_csv(tmp_path / "later.csv")
    words = ("--test", tmp_path / "later.csv", "--preset", "fast", "--workdir", tmp_path / "work")
    result = json.loads(cli("submit", tmp_path, *words, "--json")[1])
    low, high = result["interval"]
    assert low < rmse(pl.read_csv(result["path"])[:, 2], reviews[-2000:]["stars"]) < high
    assert "latest training rows" in result["basis"]


def test_the_trees_do_not_learn_the_errors_of_single_newcomers():
    ratings = generated(1.0, users=250).drop("time")
    train, test = ratings.filter(pl.col("user") >= 50), ratings.filter(pl.col("user") < 50)
    assert fitted(train, test)[1] < fitted(train, test, stacker="blend")[1] + 0.02


def test_a_test_like_no_rows_gets_no_interval():
    ratings = generated(1.0).drop("time")
    model, _ = fitted(ratings, ratings[:500])
    assert model.interval is None
    assert "no interval is claimed" in model.notes[-1]


@pytest.mark.parametrize("side", ["user", "item"])
def test_a_side_column_computed_from_the_training_ratings_costs_nothing(side):
    ratings = generated(1.0).drop("time")
    train, test = ratings[:-2000], ratings[-2000:]
    table = train.group_by(side, maintain_order=True).agg(score=(pl.mean("rating") * 10).round(1))
    (model, score), (_, plain) = fitted(train, test, **{f"{side}s": table}), fitted(train, test)
    assert score <= plain + 0.005
    assert is_inside(score, model)
    assert "'score'" in model.notes[0]


def test_an_honest_side_column_helps_new_items():
    ratings, quality = generated(0.5).drop("time"), np.random.default_rng(1).normal(size=2000)
    ratings = ratings.with_columns(rating=pl.col("rating") + quality[ratings["item"]])
    train, test = ratings.filter(pl.col("item") >= 200), ratings.filter(pl.col("item") < 200)
    model, score = fitted(train, test, items=pl.DataFrame({"item": range(2000), "q": quality}))
    assert score < fitted(train, test)[1] - 0.3
    assert is_inside(score, model)
