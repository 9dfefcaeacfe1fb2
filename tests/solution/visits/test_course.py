"""The course's methods, against dense references."""

import numpy as np
import pytest

from features.matrices import Sparse
from features.visit_data import VisitData
from solution.predictor import Context
from solution.visits.course import ItemItem, TruncatedSvd, UserUser

VISITS = (np.random.default_rng(0).random((60, 25)) < 0.25).astype(np.float32)
KNOWN, NEW, ERASED = VISITS[:50], VISITS[50:, 5:], 5
DATA = VisitData(Sparse(KNOWN[:, ERASED:]), KNOWN[:, :ERASED], Sparse(NEW))


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)


AXES = np.linalg.svd(KNOWN)[2][:3]


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (UserUser(), unit(NEW) @ unit(KNOWN[:, ERASED:]).T @ KNOWN[:, :ERASED]),
        (ItemItem(), NEW @ (unit(KNOWN.T) @ unit(KNOWN.T).T)[ERASED:, :ERASED]),
        (TruncatedSvd(3), NEW @ (AXES.T @ AXES)[ERASED:, :ERASED]),
    ],
)
def test_the_course_predictors_follow_their_formulas(model, expected):
    np.testing.assert_allclose(model.fit(DATA, Context())(DATA.unlabelled), expected, atol=1e-4)
