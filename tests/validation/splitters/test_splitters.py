"""What each splitter must keep to, whatever its shares and limits."""

import numpy as np
import polars as pl
import pytest

from features.matrices import Sparse
from features.visit_data import VisitData
from validation.splitters.after_date import AfterDate
from validation.splitters.choice import splitter_for
from validation.splitters.cold_start import ColdStart
from validation.splitters.erased_columns import ErasedColumns
from validation.splitters.latest import LatestPerUser, RandomTunedOnLatest
from validation.splitters.splitter import Splitter

PAIR = ["user", "item"]
TIME = pl.col("time")
EVERY_TENTH = pl.int_range(pl.len()) % 10 == 0
TESTS = {
    "random": (EVERY_TENTH, Splitter),
    "later": (TIME.rank() > 0.9 * pl.len(), AfterDate),
    "latest of each user": (TIME.rank(descending=True).over("user") <= 2, LatestPerUser),
    "new users": (pl.col("user") % 10 == 0, ColdStart),
    "new items": (pl.col("item") % 10 == 0, ColdStart),
}


@pytest.fixture
def chosen(parted):
    def chosen(name):
        data, test = parted(TESTS[name][0])
        return data, splitter_for(data, test, None, Splitter())

    return chosen


def assert_apart(data, fold):
    held = data.known[fold.rows]
    assert 0 < len(set(fold.rows)) == len(held)
    assert fold.queries.select(PAIR).equals(held.select(PAIR))
    assert "rating" not in fold.train.unlabelled
    assert fold.train.known.join(held, PAIR, how="semi").is_empty()
    assert fold.train.known.join(data.known, [*PAIR, "rating"], how="anti").is_empty()


def assert_every_split_apart(data, splitter):
    folds, (check, search) = splitter.folds(data, 3, 0), splitter.tuning(data, 0)
    for fold in (splitter.holdout(data), *folds, check):
        assert_apart(data, fold)
    assert_apart(check.train, search)
    rows = np.concatenate([fold.rows for fold in folds])
    assert len(set(rows)) == len(rows)


@pytest.mark.parametrize("name", TESTS)
def test_the_splitter_is_told_from_the_tests_pairs_and_dates(chosen, name):
    assert type(chosen(name)[1]) is TESTS[name][1]


def test_a_stated_holdout_overrides_the_dates(parted):
    assert type(splitter_for(*parted(TESTS["later"][0]), "random", Splitter())) is Splitter
    assert type(splitter_for(*parted(EVERY_TENTH), "latest", Splitter())) is AfterDate


@pytest.mark.parametrize("name", TESTS)
def test_no_row_is_on_both_sides_or_in_two_folds(chosen, name):
    assert_every_split_apart(*chosen(name))


@pytest.mark.parametrize("dated", [True, False])
def test_tuning_on_the_latest_rows_takes_one_for_each_user(parted, dated):
    data, _ = parted(EVERY_TENTH, dated)
    assert_every_split_apart(data, RandomTunedOnLatest())
    assert RandomTunedOnLatest().tuning(data, 0)[1].queries["user"].is_unique().all()


@pytest.mark.parametrize("name", TESTS)
def test_the_holdout_is_the_same_every_time(chosen, name):
    first, second = (splitter.holdout(data) for data, splitter in (chosen(name), chosen(name)))
    np.testing.assert_array_equal(first.rows, second.rows)


def test_after_a_date_every_window_is_predicted_from_its_past_alone(chosen):
    data, splitter = chosen("later")
    holdout, times = splitter.holdout(data), data.known["time"]
    assert len(holdout.rows) + len(holdout.train.known) == len(times)
    for fold in (holdout, *splitter.folds(data, 3, 0)):
        assert fold.train.known["time"].max() < times[fold.rows].min()
        assert fold.train.unlabelled["day"].max() <= data.known["day"][fold.rows].max()


def test_a_window_loses_its_days_if_the_test_has_none(chosen):
    data, splitter = chosen("later")
    fold = AfterDate(splitter.size, dated=False).holdout(data)
    assert set(fold.queries["day"]) == {fold.train.known["day"].max()}


def test_nothing_of_a_user_follows_their_held_out_rows(chosen):
    data, splitter = chosen("latest of each user")
    fold = splitter.holdout(data)
    held = data.known[fold.rows].group_by("user").agg(first=TIME.min(), rows=pl.len())
    assert held["rows"].max() == 2
    assert fold.train.known.join(held, "user").filter(pl.col("first") < TIME).is_empty()
    assert fold.train.unlabelled[len(fold.rows) :].join(held, "user").is_empty()


@pytest.mark.parametrize("side", PAIR)
def test_a_test_of_newcomers_gets_a_holdout_of_newcomers(chosen, side):
    data, splitter = chosen(f"new {side}s")
    fold = splitter.holdout(data)
    assert fold.queries.join(fold.train.known, side, how="semi").is_empty()


def test_users_with_equal_visits_are_never_parted():
    visits = np.tile(np.random.default_rng(0).random((100, 60)) < 0.4, (2, 1)).astype(np.float32)
    visible = Sparse(visits[:, 10:])
    data, splitter = VisitData(visible, visits[:, :10], visible[:5]), ErasedColumns(np.ones(5))
    check, search = splitter.tuning(data, 0)
    for fold in (splitter.holdout(data), *splitter.folds(data, 5, 0), check, search):
        held, kept = ({*map(bytes, rows.toarray())} for rows in (fold.queries, fold.train.visible))
        assert held
        assert not held & kept


def test_past_only_folds_see_no_later_rating_of_their_users(chosen):
    data, splitter = chosen("latest of each user")
    folds = splitter.past_only().folds(data, 3, 0)
    assert len(folds) > 1
    assert_every_split_apart(data, splitter.past_only())
    for fold in folds:
        first = data.known[fold.rows].group_by("user").agg(first=TIME.min())
        earlier = fold.train.known.join(first, "user")
        assert earlier["user"].n_unique() == len(first)
        assert (earlier["time"] <= earlier["first"]).all()
        assert len(fold.train.pairs) == len(data.pairs)
