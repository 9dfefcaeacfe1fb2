"""Implicit ALS, against a dense reference."""

import numpy as np
import pytest

from features.matrices import Sparse
from features.visit_data import VisitData
from solution.implicit_als import ImplicitAls
from solution.predictor import Context

VISITS = (np.random.default_rng(0).random((60, 25)) < 0.25).astype(np.float32)
KNOWN, NEW, ERASED = VISITS[:50], VISITS[50:, 5:], 5
DATA = VisitData(Sparse(KNOWN[:, ERASED:]), KNOWN[:, :ERASED], Sparse(NEW))
MODEL = ImplicitAls(rank=4, confidence=3.0, penalty=2.0, sweeps=80)


def least_squares(rows, fixed):
    """Equation 4 of Hu, Koren and Volinsky, one row at a time."""
    solved = []
    for row in rows:
        weighted = fixed.T * (1 + MODEL.confidence * row)
        system = weighted @ fixed + MODEL.penalty * np.eye(MODEL.rank)
        solved.append(np.linalg.solve(system, weighted @ row))
    return np.array(solved)


def test_als_settles_where_exact_solves_would_stay():
    items = MODEL.factorise(Sparse(KNOWN), seed=0)
    again = least_squares(KNOWN.T, least_squares(KNOWN, items))
    assert np.abs(items).max() > 0.3
    np.testing.assert_allclose(again, items, atol=5e-3)


def test_als_places_a_new_user_by_the_visible_columns_alone():
    factors = MODEL.factorise(Sparse(KNOWN), seed=0)
    expected = least_squares(NEW, factors[ERASED:]) @ factors[:ERASED].T
    np.testing.assert_allclose(MODEL.fit(DATA, Context())(DATA.unlabelled), expected, atol=1e-4)

    shown = factors[ERASED:]
    parts = MODEL.parts(shown.T @ shown, shown[np.flatnonzero(NEW[0])], factors[:ERASED])
    np.testing.assert_allclose(parts.sum(axis=0), expected[0], atol=1e-4)
    placed = MODEL.user_factors(Sparse(NEW, dtype=np.float32), shown)
    np.testing.assert_allclose(placed @ factors[:ERASED].T, expected, atol=1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("matrix", [np.zeros((4, 3)), np.ones((1, 1)), np.zeros((0, 3))])
def test_als_factorises_degenerate_matrices_in_silence(matrix, capfd):
    factors = MODEL.factorise(Sparse(matrix), seed=0)
    assert factors.shape == (matrix.shape[1], MODEL.rank)
    assert np.isfinite(factors).all()
    assert capfd.readouterr() == ("", "")


def test_als_takes_any_width_of_index():
    wide = Sparse(KNOWN, dtype=np.float64)
    wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    assert MODEL.factorise(wide, 0).tobytes() == MODEL.factorise(Sparse(KNOWN), 0).tobytes()
