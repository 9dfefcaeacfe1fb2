import numpy as np
import pytest

from features.matrices import Sparse
from features.visit_data import VisitData
from solution.visits.ease import Ease


@pytest.fixture(scope="module")
def data():
    """The first erased column copies visible column 3; the second is noise."""
    rng = np.random.default_rng(0)
    visible = (rng.random((300, 12)) < 0.3).astype(np.float32)
    target = np.column_stack([visible[:, 3], rng.random(300) < 0.3]).astype(np.float32)
    return VisitData(Sparse(visible), target, Sparse(np.eye(12, dtype=np.float32)))


def test_recovers_a_planted_dependence(data):
    scores = Ease().solve(data, 0).predict(data.unlabelled)[:, 0]
    assert scores[3] > 0.8
    assert np.abs(np.delete(scores, 3)).max() < 0.1


def test_leave_one_out_equals_refitting_without_the_user(data):
    ridge = Ease(user_damping=1.0).solve(data, 0)
    design, targets = ridge.design[1:].astype(float), (data.target * ridge.roots)[1:]
    gram = design.T @ design + ridge.penalty * np.eye(design.shape[1])
    refitted = ridge.inputs(data.visible[[0]]) @ np.linalg.solve(gram, design.T @ targets)
    assert ridge.leave_one_out((1.0,))[0][0] == pytest.approx(refitted[0], abs=1e-4)
