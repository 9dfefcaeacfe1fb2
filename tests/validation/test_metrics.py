import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import rankdata

from validation import course
from validation.cases import Cases, History
from validation.metrics import COVERAGE, COVERAGE_DENSE, F1, MAE, MEAN_F1, RMSE, USER_F1

stars = st.integers(1, 5).map(float)
predictions = st.integers(2, 10).map(lambda halves: halves / 2) | st.floats(1, 5)


def plain(rows):
    return Cases.plain(np.arange(len(rows)))


@given(st.lists(st.tuples(stars, predictions), min_size=1))
def test_errors_match_the_standard_library(rows):
    truth, predicted = np.array(rows).T
    assert RMSE.score(truth, predicted, plain(rows)) == pytest.approx(
        math.dist(truth, predicted) / math.sqrt(len(rows))
    )
    assert MAE.score(truth, predicted, plain(rows)) == pytest.approx(
        math.fsum(abs(a - b) for a, b in rows) / len(rows)
    )


@given(arrays(bool, (2, 6, 8)))
def test_f1_is_the_harmonic_mean_of_precision_and_recall(matrices):
    def reference(truth, named):
        true, chosen = set(np.flatnonzero(truth)), set(np.flatnonzero(named))
        if not true & chosen:
            return 0
        return 2 / (len(chosen) / len(true & chosen) + len(true) / len(true & chosen))

    truth, named = matrices.astype(float)
    by_user = [reference(*rows) for rows in zip(truth, named, strict=True) if rows[0].any()]
    pooled, mean = reference(truth, named), np.mean(by_user or [0])
    scores = [metric.score(truth, named, plain(truth)) for metric in (F1, USER_F1, MEAN_F1)]
    assert scores == pytest.approx([pooled, mean, (pooled + mean) / 2])


@pytest.mark.parametrize(("metric", "method"), [(COVERAGE, "average"), (COVERAGE_DENSE, "dense")])
@given(st.lists(st.tuples(st.lists(stars, min_size=4), stars, predictions), min_size=1, max_size=9))
def test_coverage_matches_scipys_ranks(metric, method, users):
    def covered(others, truth, predicted):
        ranks = [rankdata([*others, value], method) for value in (truth, predicted)]
        shares = [r[-1] / (r.max() if method == "dense" else len(r)) for r in ranks]
        return round(abs(shares[0] - shares[1]), 9) < 0.25

    others, truth, predicted = zip(*users, strict=True)
    codes = np.arange(len(users))
    history = History.of(codes, np.repeat(codes, [*map(len, others)]), np.concatenate(others))
    score = metric.score(np.array(truth), np.array(predicted), Cases.plain(codes, history))
    assert score == pytest.approx(np.mean([covered(*user) for user in users]))


def test_history_leaves_out_the_rows_own_rating():
    history = History.of(
        np.array([0]), np.array([0, 0, 0, 1]), np.array([2, 5, 5, 1]), np.array([5])
    )
    assert dict(zip(history.levels, history.counts[0], strict=True)) == {1: 0, 2: 1, 5: 1}


def test_weights_count_like_repeated_rows():
    cases = Cases(np.arange(2), np.array([3.0, 1.0]), np.zeros(2, int))
    assert MAE.score(np.array([1.0, 1.0]), np.array([2.0, 5.0]), cases) == 1.75


def test_course_figures():
    truth, predicted = np.array([5.0, 3.0, 3.0, 1.0]), np.array([1.0, 2.5, 4.0, 5.0])
    assert list(course.error_counts(truth, predicted).values()) == [1, 1, 0, 0, 2]
    signed = {band: n for band, n in course.signed_error_counts(truth, predicted).items() if n}
    assert signed == {">=-4 and <-3": 1, ">=-1 and <0": 1, ">=1 and <2": 1, ">=4": 1}
    assert [course.cornell_points(f1) for f1 in (0.05, 0.36, 0.9)] == pytest.approx([0, 5, 10])
