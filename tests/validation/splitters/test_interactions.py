from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from features.errors import InputError
from validation.list_holdouts import ListHoldout
from validation.splitters.interactions import LatestInteractions, RandomInteractions


@pytest.fixture(scope="module")
def log(log_of):
    rng = np.random.default_rng(0)
    made = log_of([rng.integers(60, size=rng.integers(1, 30)) for _ in range(300)], dated=True)
    return replace(made, unlabelled=made.unlabelled.clear())


def pairs(rows):
    return set(rows.select("user", "item").iter_rows())


def answers(fold):
    rows, items = fold.truth.nonzero()
    return set(zip(fold.queries["user"].gather(rows), items.tolist(), strict=True))


@pytest.mark.parametrize("splitter", [RandomInteractions(), LatestInteractions()])
def test_every_answer_is_a_pair_of_the_log_that_no_fit_sees(log, splitter):
    for fold in [splitter.holdout(log), *splitter.folds(log, 3, 0)]:
        assert answers(fold) <= pairs(log.known) - pairs(fold.train.known)
        assert (fold.truth.sum(axis=1) > 0).all()
        assert fold.queries["user"].is_unique().all()
        assert fold.train.activity[fold.queries["user"].to_numpy()].all()


def test_a_random_holdout_is_a_quarter_of_the_pairs_whatever_their_order(log):
    fold = RandomInteractions(new_users=True).holdout(log)
    assert len(answers(fold)) == pytest.approx(len(pairs(log.known)) / 4, abs=1)
    backwards = replace(log, known=log.known.reverse())
    assert answers(RandomInteractions(new_users=True).holdout(backwards)) == answers(fold)


def test_each_window_is_predicted_from_its_past_alone(log):
    folds = LatestInteractions().folds(replace(log, repeats=True), 3, 0)
    assert [round(len(fold.train.known) / len(log.known), 2) for fold in folds] == [0.9, 0.8, 0.7]
    for fold in folds:
        assert fold.train.known["time"].max() <= log.known["time"].gather(fold.rows).min()


def test_with_repeats_an_answer_may_be_an_item_that_the_user_has(log):
    fold = LatestInteractions().holdout(replace(log, repeats=True))
    assert answers(fold) & pairs(fold.train.known)


def test_a_log_whose_end_only_repeats_says_what_to_set(log_of):
    with pytest.raises(InputError, match="set repeats = true"):
        LatestInteractions().holdout(log_of([[0] * 20, [1] * 20], dated=True))


def test_a_test_of_busy_users_is_estimated_by_busy_users(log):
    busy = pl.DataFrame({"user": np.flatnonzero(log.activity > 18).astype(np.int32)})
    held = ListHoldout.of(replace(log, unlabelled=busy), len(log.known), RandomInteractions())
    activity = log.activity[held.train.unlabelled["user"].to_numpy()]
    assert np.average(activity, weights=held.weights) > 18 > activity.mean()
