from dataclasses import replace
from datetime import datetime

import numpy as np
import polars as pl
import pytest

from features.builders.groups import RATING_BUILDERS
from features.dataset import Dataset, with_days
from features.scale import Scale
from solution.fits import run_fit
from solution.pipeline import Pipeline
from solution.predictor import SCORE
from solution.ratings.kind import RATINGS
from solution.ratings.model import RatingModel
from validation.metrics import RMSE
from validation.splitters.after_date import AfterDate
from validation.splitters.cold_start import ColdStart, Newcomers
from validation.splitters.splitter import MOST_STACKER_ROWS, Splitter

ASKED = 200
NOISE = 0.5


class InTurn:
    """A runner with no threads and no cache."""

    def run(self, jobs):
        return {key: run_fit(*job) for key, job in jobs.items()}

    def remember(self, inputs, compute):
        return compute()


def pipeline_of(names, stacker, folds, builders=RATING_BUILDERS):
    predictors = {name: RATINGS.predictors[name] for name in names}
    made = Pipeline(RATINGS, RMSE, predictors, builders, stacker, RATINGS.stackers[stacker], folds)
    return made.configured({"bayes": {"sweeps": 10}, "xgboost": {"learning_rate": 0.5, "bags": 1}})


@pytest.fixture(scope="module")
def planted(rating_data):
    """Dated ratings from biases and noise, some of a pair twice, and the hidden answers."""

    def planted(rows, users, items):
        rng = np.random.default_rng(0)
        blank = rating_data(
            [(users - 1, items - 1, 3.0)],
            {"friends": rng.integers(users, size=(users, 3)).tolist()},
            {"genre": rng.choice(["noir", "farce"], items), "year": rng.random(items)},
        )
        user, item = (rng.integers(size, size=rows, dtype=np.int32) for size in (users, items))
        latent = rng.normal(0, 0.4, users)[user] + rng.normal(0, 0.4, items)[item]
        known = pl.DataFrame({"user": user, "item": item}).with_columns(
            rating=(3 + latent + rng.normal(0, NOISE, rows)).clip(1, 5),
            time=datetime(2020, 1, 1) + pl.duration(hours=pl.Series(rng.integers(9000, size=rows))),
        )
        known = with_days(known)
        none = known.select("user", "item", "day").clear()
        data = Dataset(known, none, blank.sides, Scale.of(known["rating"].to_numpy(), (1, 5)))
        return data.hold_out(np.arange(ASKED)), data.target[:ASKED]

    return planted


def columns_of(meta):
    predictions = meta.predictions.items()
    return meta.features | {f"{n}.{key}": v for n, found in predictions for key, v in found.items()}


@pytest.mark.parametrize(
    "splitter",
    [
        Splitter(),
        AfterDate(ASKED, dated=True),
        ColdStart((Newcomers("user", 0.5, np.array([20, 30]), profiled=1.0, asked_share=1.0),)),
    ],
    ids=["random", "after a date", "cold start"],
)
def test_out_of_fold_rows_do_not_move_when_their_own_answers_do(planted, splitter):
    data, _ = planted(1700, 60, 40)
    pipeline = pipeline_of(["bayes", "bias"], "xgboost", folds=2)
    before = pipeline.fit(data, splitter, InTurn()).out_of_fold

    # The second fold, since after a date it is the first one's past.
    rows, ratings = before.folds[1], data.target.copy()
    ratings[rows] = 6 - ratings[rows]
    changed = replace(data, known=data.known.with_columns(rating=ratings))
    after = pipeline.fit(changed, splitter, InTurn()).out_of_fold

    own = np.isin(before.rows, rows)
    np.testing.assert_array_equal(after.rows, before.rows)
    np.testing.assert_array_equal(after.truth[own], 6 - before.truth[own])
    first, second = columns_of(before.meta), columns_of(after.meta)
    assert {name.split(".")[0] for name in first} == {*RATING_BUILDERS, "bayes", "bias"}
    for name, values in first.items():
        np.testing.assert_array_equal(second[name][own], values[own], err_msg=name)
    for name in ("bayes.score", "bias.score", "statistics.item_mean"):
        assert not np.array_equal(second[name][~own], first[name][~own], equal_nan=True)


def test_above_the_limit_the_stacker_learns_from_a_sample_and_the_members_from_all(planted):
    data, truth = planted(MOST_STACKER_ROWS + 1000, 3000, 1000)
    builders = {"statistics": RATING_BUILDERS["statistics"]}
    pipeline = pipeline_of(["bias", "popular"], "xgboost", 5, builders)
    fitted = pipeline.fit(data, Splitter(), InTurn())

    learnt = fitted.out_of_fold
    assert MOST_STACKER_ROWS / 2 < len(set(learnt.rows)) == len(learnt.rows) <= MOST_STACKER_ROWS
    np.testing.assert_array_equal(learnt.truth, data.target[learnt.rows])
    assert np.std(learnt.meta.scores["bias"] - learnt.truth) == pytest.approx(NOISE, abs=0.02)
    assert len(fitted.refitted.data.known) == len(data.known) > MOST_STACKER_ROWS

    decided = fitted.decide(fitted.refitted, np.arange(ASKED))[SCORE]
    assert np.sqrt(np.mean((decided - truth) ** 2)) == pytest.approx(NOISE, abs=0.06)
    np.testing.assert_allclose(
        RatingModel.of(fitted, Splitter()).predict(data.unlabelled), decided, atol=1e-5
    )


def test_where_a_fifth_is_above_the_limit_one_smaller_fold_is_fitted(planted):
    data, truth = planted(5 * MOST_STACKER_ROWS + 1000, 3000, 1000)
    fitted = pipeline_of(["popular"], "blend", folds=5).fit(data, Splitter(), InTurn())
    (rows,) = fitted.out_of_fold.folds
    assert MOST_STACKER_ROWS / 2 < len(rows) <= MOST_STACKER_ROWS
    assert len(fitted.first_fold.data.known) == len(data.known) - len(rows)
    assert np.std(fitted.decide(fitted.refitted, np.arange(ASKED))[SCORE] - truth) < truth.std()


def test_a_group_named_like_yelps_totals_is_an_ordinary_one_elsewhere(planted):
    data, truth = planted(1700, 60, 40)
    builders = {"totals": lambda data, pairs: data.pairs.group_by("user").len()}
    pipeline = pipeline_of(["bias", "demographic"], "xgboost", 2, builders)
    model = RatingModel.of(pipeline.fit(data, Splitter(), InTurn()), Splitter())
    assert np.std(model.predict(data.unlabelled) - truth) == pytest.approx(NOISE, abs=0.1)
