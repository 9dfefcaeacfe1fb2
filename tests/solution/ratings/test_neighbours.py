from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import surprise

from solution.ratings.neighbours.model import USC_NEIGHBOURS, Neighbours

# Users by items; 0 is no rating. Over users 0 to 2, item 0 has a Pearson correlation of
# 1 with item 1, of 0.5 with item 2, and of -1 with item 3.
TABLE = np.array(
    [
        [1, 2, 1, 5],
        [2, 3, 3, 4],
        [3, 4, 2, 3],
        [0, 5, 2, 1],
    ]
)
STRANGER = 4


def rows_of(table):
    return [(int(u), int(i), float(table[u, i])) for u, i in np.argwhere(table)]


@pytest.mark.parametrize(
    ("settings", "rating"),
    [
        ({}, (1 * 5 + 0.5 * 2) / 1.5),
        ({"neighbours": 1}, 5),
        ({"fallback_weight": 1.5}, (1 * 5 + 0.5 * 2 + 1.5 * 8 / 3) / 3),
        ({"fallback_weight": 1.5, "overlap_shrinkage": 3}, (2.5 + 0.5 + 1.5 * 8 / 3) / 2.25),
    ],
)
def test_a_case_worked_by_hand(rating_data, ask, settings, rating):
    model = replace(USC_NEIGHBOURS, **settings)
    assert ask(model, rating_data(rows_of(TABLE)), [(3, 0)]) == pytest.approx([rating])


def test_strangers_get_the_means_and_then_a_constant(rating_data, ask):
    pairs = [(0, STRANGER), (STRANGER, 1), (STRANGER, STRANGER)]
    assert ask(USC_NEIGHBOURS, rating_data(rows_of(TABLE)), pairs).tolist() == [2.25, 3.5, 3.5]
    assert ask(USC_NEIGHBOURS, rating_data(rows_of(TABLE)), [(STRANGER, 0)]).tolist() == [2]


def test_a_user_without_a_like_item_gets_their_own_mean(rating_data, ask):
    table = TABLE.copy()
    table[3] = [0, 0, 0, 4]
    assert ask(USC_NEIGHBOURS, rating_data(rows_of(table)), [(3, 0)]).tolist() == [4]


def test_a_repeated_pair_counts_once_as_its_mean(rating_data, ask):
    data = rating_data([*rows_of(TABLE), (3, 2, 4.0)])
    assert ask(USC_NEIGHBOURS, data, [(3, 0)]) == pytest.approx([(1 * 5 + 0.5 * 3) / 1.5])


@pytest.fixture
def table():
    """Ratings that are not whole, so that no two similarities tie."""
    rng = np.random.default_rng(0)
    return rng.uniform(1, 5, (40, 30)) * (rng.random((40, 30)) < 0.7)


@pytest.mark.parametrize(
    ("among", "similarity"), list(product(["user", "item"], ["pearson", "cosine"]))
)
def test_plain_neighbours_agree_with_surprise(rating_data, ask, table, among, similarity):
    rows, pairs = rows_of(table), np.argwhere(table == 0).tolist()
    trainset = surprise.Dataset(surprise.Reader()).construct_trainset([(*r, None) for r in rows])
    options = {"name": similarity, "user_based": among == "user"}
    reference = surprise.KNNBasic(k=5, sim_options=options, verbose=False).fit(trainset)
    model = replace(USC_NEIGHBOURS, among=among, similarity=similarity, neighbours=5)
    expected = [reference.predict(*pair).est for pair in pairs]
    assert ask(model, rating_data(rows), pairs) == pytest.approx(expected)


def test_centred_adjusted_cosine_agrees_with_dense_arithmetic(rating_data, ask, table):
    data, rated = rating_data(rows_of(table)), (table > 0) * 1.0
    adjusted = rated * (table - (table.sum(axis=1) / rated.sum(axis=1))[:, None])
    squares, overlaps = (adjusted**2).T @ rated, rated.T @ rated
    similar = adjusted.T @ adjusted / np.sqrt(squares * squares.T) * overlaps / (overlaps + 7)
    similar = similar.clip(0)
    baseline = data.biases.mean + data.biases.user[:-1, None] + data.biases.item[:-1]
    expected = baseline + (rated * (table - baseline)) @ similar / (rated @ similar + 2)

    model = Neighbours(similarity="adjusted-cosine", overlap_shrinkage=7, fallback_weight=2)
    assert ask(model, data, np.argwhere(table == 0).tolist()) == pytest.approx(expected[table == 0])
