import numpy as np
import pytest
import surprise

from solution.baselines.als.kernels import solve_side
from solution.baselines.als.model import Als
from solution.ratings.cells import Cells
from solution.ratings.surprise_svd import SurpriseSvd

USERS, ITEMS = 60, 50


@pytest.fixture
def planted():
    """Ratings of rank two with biases, the rows that are known, and the pairs that are not."""
    rng = np.random.default_rng(0)
    p, q = rng.uniform(-0.7, 0.7, (USERS, 3)), rng.uniform(-0.7, 0.7, (ITEMS, 3))
    ratings = 3 + (p[:, :1] + q[:, 0]) / 2 + p[:, 1:] @ q[:, 1:].T
    seen = rng.random(ratings.shape) < 0.5
    rows = [(u, i, ratings[u, i]) for u, i in np.argwhere(seen).tolist()]
    return rows, np.argwhere(~seen).tolist(), ratings[~seen]


def test_als_recovers_planted_factors(rating_data, ask, planted):
    rows, pairs, truth = planted
    model = Als(2, 0.001, user_shrinkage=0.001, business_shrinkage=0.001, iterations=30)
    assert ask(model, rating_data(rows), pairs) == pytest.approx(truth, abs=0.01)


def test_als_gives_two_strangers_the_mean(rating_data, ask, planted):
    data = rating_data(planted[0])
    assert ask(Als(), data, [(USERS, ITEMS)]) == pytest.approx([data.target.mean()])


def test_half_an_iteration_is_ridge_regression():
    rng = np.random.default_rng(0)
    partners, ratings, penalties = rng.normal(size=(9, 4)), rng.normal(size=9), np.arange(1.0, 5)
    cells = Cells.of(np.zeros(9, np.int32), np.arange(9, dtype=np.int32), ratings, size=2)
    inputs = np.column_stack([np.ones(9), partners[:, 1:]])
    gram = inputs.T @ inputs + np.diag(penalties)
    expected = np.linalg.solve(gram, inputs.T @ (ratings - partners[:, 0]))
    np.testing.assert_allclose(solve_side(cells, partners, penalties), [expected, np.zeros(4)])


@pytest.mark.parametrize(("implicit", "algorithm"), [(False, surprise.SVD), (True, surprise.SVDpp)])
def test_batched_answers_are_those_of_surprise(rating_data, ask, planted, implicit, algorithm):
    rows, pairs, _ = planted
    # Surprise numbers ids as it meets them, and these first rows make its numbers the codes.
    rows = [(0, item, 3.0) for item in range(ITEMS)] + rows
    pairs = [*pairs, (USERS, 0), (0, ITEMS)]
    trainset = surprise.Dataset(surprise.Reader()).construct_trainset([(*r, None) for r in rows])
    trainset.n_users, trainset.n_items = USERS + 1, ITEMS + 1
    reference = algorithm(n_factors=3, n_epochs=5, lr_all=0.01, reg_all=0.1, random_state=0)
    reference.fit(trainset)
    model = SurpriseSvd(3, 5, learning_rate=0.01, regularisation=0.1, implicit=implicit)
    expected = [reference.predict(*pair).est for pair in pairs]
    assert ask(model, rating_data(rows), pairs) == pytest.approx(expected)
