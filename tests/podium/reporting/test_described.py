"""The report on competitions that are no course's."""

import json
import re

import numpy as np
import polars as pl
import pytest

import podium
from podium.reporting.content import Bars, Dots, Grid, Headline, Note
from podium.reporting.drawing import to_svg

YELP_WORDS = re.compile(r"\b(stars?|business\w*|reviews?|yelp|totals|coverage)\b", re.IGNORECASE)
LIGHT = {"predictors": "bias,mean", "stacker": "blend"}


@pytest.fixture(scope="module")
def jokes(tmp_path_factory):
    """Dense ratings from -10 to 10. Puns are liked, and every user has more than 21 ratings."""
    folder, rng = tmp_path_factory.mktemp("jokes"), np.random.default_rng(0)
    user, joke = (rng.random((60, 50)) < np.linspace(0.6, 1, 60)[:, None]).nonzero()
    rating = rng.normal(8 * (joke % 2) - 4, 4).clip(-10, 10).round(2)
    rows = pl.DataFrame({"userId": user, "itemId": joke, "rating": rating})
    rows = rows.sample(fraction=1, shuffle=True, seed=0)
    rows.head(-400).write_csv(folder / "train.csv")
    rows.tail(400).drop("rating").write_csv(folder / "test.csv")
    every = np.arange(50)
    flags = {"itemId": every, "pun": every % 2, "long": (every % 5 == 0) * 1}
    pl.DataFrame(flags).write_csv(folder / "items.csv")
    return folder


@pytest.fixture(scope="module")
def told(tell, jokes):
    return tell(jokes, metric="mae", **LIGHT)


def test_the_report_after_a_submission_fits_nothing(sample, fast, cli, tmp_path):
    submission = podium.submit(sample / "ratings", **fast)
    flags = "--preset", "fast", "--workdir", fast["workdir"], "--out", tmp_path / "page.html"
    status, out, _ = cli("report", sample / "ratings", *flags, "--json")
    assert (status, json.loads(out)["fitted"]) == (0, [])
    page = re.sub(r'src="[^"]*"', "", (tmp_path / "page.html").read_text())
    assert f"{submission.estimate:.4f}" in page
    assert "<li>Scale: 0.5 to 5, in 10 levels.</li>" in page
    assert not YELP_WORDS.findall(page)


def test_it_speaks_in_the_datas_metric_units_and_words(told, jokes, fast):
    estimate = podium.submit(jokes, metric="mae", **LIGHT, **fast).estimate
    assert told.one(Headline, label="Estimated MAE").value == f"{estimate:.4f}"
    assert told.one(Bars, y_label="Absolute error in rating").labels[0] == ">=0 and <5"
    grid = told.one(Grid)
    assert grid.rows == ["-10", "-5", "0", "5", "10"]
    assert grid.shares.sum(axis=1) == pytest.approx(1)
    assert not YELP_WORDS.findall(repr(told.sections))


def test_dense_data_gets_bands_of_about_equal_rows(told):
    chart = told.one(Bars, y_label="User's ratings", x_label="Share of rows")
    assert chart.labels[0] == "cold"
    assert chart.series["test"] == pytest.approx([0, 0.25, 0.25, 0.25, 0.25], abs=0.1)


def test_columns_of_flags_share_a_chart(told):
    chart = told.one(Dots, y_label="Item flag")
    assert [label.split()[0] for label in chart.labels] == ["pun", "long"]
    assert chart.values == pytest.approx([4, 0], abs=0.6)
    assert told.one(Note, subject="Missing values of items").text == "None, in pun, long."


@pytest.mark.parametrize("ratings", [[-7.5, 0.25, 9, 3, -1, 2, 8, -3], [3] * 8])
def test_a_handful_of_ratings_gets_no_interval(tell, tmp_path, ratings):
    rows = "".join(f"{n % 3},{n % 4},{rating}\n" for n, rating in enumerate(ratings))
    (tmp_path / "train.csv").write_text(f"user,item,rating\n{rows}")
    (tmp_path / "test.csv").write_text("user,item\n0,1\n")
    told = tell(tmp_path, **LIGHT)
    estimate, margin = told.blocks(Headline)
    assert estimate.detail == "No interval"
    assert margin.detail.startswith("Too few users to tell")
    assert told.omitted["Ids without a profile"] == "no table describes these users or items"
    board = told.one(Dots, y_label="Model")
    assert "95%" not in board.caption
    assert all(b"</svg>" in to_svg(chart) for chart in (board, told.one(Grid)))
