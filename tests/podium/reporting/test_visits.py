import numpy as np
import polars as pl
import pytest

import podium
from podium.competitions import COMPETITIONS
from podium.options import Options
from podium.reporting.content import Bars, Headline, Lines


@pytest.fixture(scope="module")
def told(tell, sample):
    return tell(sample / "visits")


def test_course_points_are_the_submissions(told, sample, fast):
    points = podium.submit(sample / "visits", **fast).course["points"]
    assert told.one(Headline, label="Course points").value == f"{points['f1']:.1f} of 10"


def test_precision_and_recall_speak_for_the_test_users(told, sample, fast, tmp_path):
    podium.validate(sample / "visits", tmp_path, **fast)
    named = pl.read_parquet(tmp_path / "predictions.parquet")["stack"].to_numpy()
    split = COMPETITIONS["visits"].split(sample / "visits", Options())
    weights = split.validation.weights[:, None]
    hits = (weights * named * split.truth).sum()
    precision, recall = hits / (weights * named).sum(), hits / (weights * split.truth).sum()
    f1 = 2 * precision * recall / (precision + recall)
    assert told.one(Bars, y_label="Measure").series["stack"] == pytest.approx(
        [precision, recall, f1]
    )


def test_the_threshold_chart_names_its_peak(told):
    chart = told.one(Lines, y_label="Score over all cells")
    thresholds, f1 = chart.series["F1"]
    assert (
        f"peaks at {f1.max():.3f}, at a threshold of {thresholds[f1.argmax()]:.2f}" in chart.title
    )
    assert (np.diff(chart.series["recall"][1]) <= 0).all()


def test_the_most_visited_business_is_named(told, sample):
    matrix = np.loadtxt(sample / "visits/user-business.csv", delimiter=",")
    shares = matrix[:, :100].mean(axis=0)
    name = (sample / "visits/business.csv").read_text().splitlines()[shares.argmax()].strip('"')
    chart = told.one(Bars, y_label="Business")
    assert (chart.labels[0], chart.series["visited"][0]) == (name, pytest.approx(shares.max()))


def test_importance_comes_from_the_lightgbm_predictor(tell, told, sample):
    assert "Importance by feature group" in told.omitted
    boosted = tell(sample / "visits", predictors="lightgbm", without="tastes")
    chart = boosted.one(Bars, y_label="Feature group")
    assert chart.labels[0] == "ridge"
    assert set(chart.labels) == {"ridge", "activity", "popularity"}


@pytest.mark.parametrize(("stacker", "metric"), [("vote", "f1"), ("switch", "user-f1")])
def test_a_stacker_without_probabilities_has_no_threshold(tell, sample, stacker, metric):
    told = tell(sample / "visits", stacker=stacker, metric=metric)
    reason = told.omitted["F1 against the threshold, and calibration"]
    assert reason == f"the {stacker} stacker gives no probabilities"
