import json
import shutil
from unittest.mock import patch

import numpy as np
import polars as pl
import pytest

import podium
from podium.reporting.content import Bars, Dots, Grid, Headline, Lines, Note, Table
from solution.ratings.bayes.model import Bayes

TOTALS = "What the score owes to profile totals"
DRIFT = "How the test rows differ from the validation rows"
ABLATION = "What the stack loses without each predictor"


@pytest.fixture(scope="module")
def told(tell, awkward_stars):
    return tell(awkward_stars)


@pytest.fixture(scope="module")
def board(awkward_stars, fast, tmp_path_factory):
    return podium.validate(awkward_stars, tmp_path_factory.mktemp("export"), **fast)


@pytest.fixture(scope="module")
def scored(board):
    tables = {path.stem: pl.read_parquet(path) for path in board.exported}
    return tables["predictions"].with_columns(tables["truth"]["stars"])


def rmse(rows, model="stack"):
    return np.sqrt(((rows[model] - rows["stars"]) ** 2).mean())


def table(told, first_heading):
    (found,) = [table for table in told.blocks(Table) if table.headings[0] == first_heading]
    return found


def test_the_verdict_is_the_submissions_estimate(told, awkward_stars, fast, scored):
    submission = podium.submit(awkward_stars, **fast)
    estimate, margin = told.blocks(Headline)
    assert estimate.value == f"{submission.estimate:.4f}"
    assert estimate.detail == "95% interval {:.4f} to {:.4f}".format(*submission.interval)
    assert margin.value == f"{rmse(scored, 'bias') - rmse(scored):.4f} better"


def test_the_leaderboard_is_that_of_validate(told, board):
    rows = [row[:2] for row in table(told, "Model").rows]
    assert rows == [[entry.name, str(entry.score)] for entry in board.entries]


def test_the_blend_loses_most_without_its_best_predictor(tell, awkward_stars):
    losses = tell(awkward_stars, stacker="blend", predictors="bias,bayes").one(Dots, mark=0)
    assert losses.labels == ["bayes", "bias"]
    assert losses.intervals[0][0] > 0
    assert losses.values[1] == pytest.approx(0, abs=0.01)


def test_cold_businesses_are_scored_apart(told, scored, awkward_stars):
    trained = pl.read_csv(awkward_stars / "yelp_train.csv")["business_id"]
    cold = scored.filter(~pl.col("business_id").is_in(trained.implode()))
    chart = told.one(Bars, y_label="Business's reviews", x_label="RMSE (lower is better)")
    assert chart.labels[0] == f"cold ({len(cold)})"
    assert chart.series["stack"][0] == pytest.approx(rmse(cold))
    assert chart.series["baseline (bias)"][0] == pytest.approx(rmse(cold, "bias"))
    drift = told.one(Bars, y_label="Business's reviews", x_label="Share of rows")
    assert drift.series["validation"][0] == pytest.approx(len(cold) / len(scored))
    tested = pl.read_csv(awkward_stars / "yelp_test.csv")["business_id"]
    assert drift.series["test"][0] == pytest.approx(1 - tested.is_in(trained.implode()).mean())


def test_errors_are_those_of_the_predictions(told, scored):
    error = scored["stack"] - scored["stars"]
    (absolute,) = told.one(Bars, y_label="Absolute error in stars").series.values()
    assert absolute[0] == pytest.approx((error.abs() < 1).mean())
    (signed,) = told.one(Bars, y_label="Predicted minus true stars").series.values()
    assert sum(signed[:4]) == pytest.approx((error < 0).mean())
    fives = scored.filter(stars=5)["stack"]
    assert told.one(Grid).shares[4, 6] == pytest.approx(fives.is_between(3.75, 4.25).mean())


def test_validation_answers_choose_nothing(tell, told, awkward_stars, tmp_path):
    folder = shutil.copytree(awkward_stars, tmp_path / "stars")
    val = pl.read_csv(folder / "yelp_val.csv")
    val.with_columns(stars=6 - pl.col("stars")).write_csv(folder / "yelp_val.csv")
    flipped = tell(folder)
    assert flipped.blocks(Headline)[1].value.endswith("worse")
    assert flipped.one(Dots, mark=0) == told.one(Dots, mark=0)
    ours, theirs = ([row[-2] for row in table(t, "Segment").rows] for t in (told, flipped))
    assert ours == theirs


def test_totals_are_measured_as_the_flag_would(told, awkward_stars, fast, scored):
    blind = podium.validate(
        awkward_stars, profile_totals=False, predictors="bayes", stacker="blend", **fast
    )
    (chart,) = [chart for chart in told.blocks(Dots) if chart.title.startswith("Profile totals")]
    expected = [rmse(scored, "bayes"), blind.entries[0].score.value, rmse(scored, "bias")]
    assert chart.values == pytest.approx(expected)


def test_only_the_model_without_totals_is_fitted_for_the_report(tell, sample, tmp_path):
    podium.submit(sample / "stars", preset="fast", workdir=tmp_path)
    with patch.object(Bayes, "fit", autospec=True, side_effect=Bayes.fit) as fit:
        fitted = tell(sample / "stars", workdir=tmp_path).result.fitted
    assert (fitted, fit.call_count) == (["bayes"], 1)
    assert "totals" not in fit.call_args.args[2].builders


def test_the_data_is_described_from_the_files(told, awkward_stars):
    lines = (awkward_stars / "business.json").read_text().splitlines()
    cities = {business["business_id"]: business["city"] for business in map(json.loads, lines)}
    train = pl.read_csv(awkward_stars / "yelp_train.csv")
    stars = train.filter(pl.col("business_id").replace(cities).str.starts_with("$x$"))["stars"]
    chart = told.one(Dots, y_label="City")
    means = dict(zip(chart.labels, chart.values, strict=True))
    assert means[f"$x$ & $\\y$ ({len(stars):,})"] == pytest.approx(stars.mean())

    profiled = set(pl.read_ndjson(awkward_stars / "user.json")["user_id"])
    users = {u for f in awkward_stars.glob("yelp_*.csv") for u in pl.read_csv(f)["user_id"]}
    lacking = sorted(users - profiled)
    row = table(told, "Ids of").rows[0]
    assert (row[2], row[4]) == (str(len(lacking)), ", ".join(lacking[:3]))
    missing = told.one(Bars, x_label="Share of users without it")
    shares = dict(zip(missing.labels, missing.series["users"], strict=True))
    assert shares["review_count"] == pytest.approx(len(lacking) / len(users))


def test_parts_without_data_say_why(tell, tmp_path):
    rows = "".join(f"u{n % 4},b{n % 5},{n % 5 + 1}\n" for n in range(20))
    (tmp_path / "yelp_train.csv").write_text(f"user_id,business_id,stars\n{rows}")
    (tmp_path / "yelp_test.csv").write_text("user_id,business_id\n")
    told = tell(tmp_path, predictors="svd")
    assert told.omitted[ABLATION] == "it has only one"
    assert told.omitted[DRIFT] == "there are no test rows"
    assert told.omitted[TOTALS] == "this run uses none"
    assert {"Mean rating by category", "Missing values of users", "The tuning history"} < {
        *told.omitted
    }
    assert told.blocks(Headline)[1].label == "Against the baseline (bias)"


def test_last_review_shows_coverage_and_what_is_withheld(tell, sample, fast):
    options = {"metric": "coverage", "stacker": "blend"}
    told = tell(sample / "last-review", **options)
    estimate = podium.submit(sample / "last-review", **fast, **options).estimate
    segments = table(told, "Segment")
    assert segments.headings[2:4] == ["Stack's coverage", "Stack's RMSE"]
    counts, covered = np.array([row[1:3] for row in segments.rows], float).T
    assert np.average(covered, weights=counts) == pytest.approx(estimate, abs=1e-4)
    assert "average_stars" in told.one(Note, subject="Withheld as future information").text
    assert told.omitted[DRIFT] == "they are the same rows"
    assert "review_count" not in told.one(Bars, x_label="Share of users without it").labels


def test_the_tuning_history_follows_the_study(tell, sample, tmp_path):
    options = {"predictors": "bias", "stacker": "blend", "preset": "fast", "workdir": tmp_path}
    (search,) = podium.tune(sample / "last-review", trials=5, **options).searches
    history = tell(sample / "last-review", **options).one(Lines, y_label="RMSE gained so far")
    trials, gains = history.series["bias"]
    assert len(trials) == search.trials - search.pruned
    assert gains[0] == 0
    assert (np.diff(gains) >= 0).all()
    assert (gains[-1] > 0) == bool(search.settings)


def test_the_worst_rows_and_users_are_listed(told, scored):
    rows, users = (each for each in told.blocks(Table) if each.headings[0] == "User")
    errors = scored.with_columns(error=pl.col("stack") - pl.col("stars"))
    worst = errors.sort(pl.col("error").abs()).row(-1, named=True)
    assert (rows.rows[0][0], rows.rows[0][3]) == (worst["user_id"], f"{worst['stack']:.2f}")
    assert worst["business_id"] in rows.rows[0][1]
    own = errors.filter(user_id=users.rows[0][0])
    assert users.rows[0][1:3] == (str(len(own)), f"{rmse(own):.2f}")
    assert len(table(told, "Business").rows) == 10


def test_a_chart_of_one_group_is_left_out(tell, copy_of):
    path = (folder := copy_of("stars")) / "business.json"
    rows = map(json.loads, path.read_text().splitlines())
    path.write_text("".join(json.dumps(row | {"city": "Mesa"}) + "\n" for row in rows))
    told = tell(folder)
    assert all(len(chart.labels) > 1 for chart in told.blocks((Bars, Dots)))
    assert any("one group: Mesa" in reason for reason in told.omitted.values())
