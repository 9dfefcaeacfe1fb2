import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from features.matrices import Sparse, thinned
from solution.top_k.scores import DenseProduct, Lists, SameForAll, SparseProduct, Table


@given(seed=st.integers(0, 999), keep=st.integers(1, 40), levels=st.sampled_from([2, 5, 1000]))
def test_every_form_of_scores_gives_the_best_of_its_dense_table(seed, keep, levels):
    rng = np.random.default_rng(seed)
    left, right = (
        np.float32(rng.integers(levels, size=shape) * (rng.random(shape) < 0.5))
        for shape in ((6, 5), (5, 90))
    )
    excluded = rng.random((6, 90)) < 0.2
    forms = {
        SparseProduct(Sparse(left), Sparse(right)): lambda scores: scores > 0,
        SameForAll(right[0]): lambda scores: scores > 0,
        DenseProduct(left, right.T - 1): lambda scores: left.any(axis=1, keepdims=True),
        Table(np.where(left @ right > 0, -(left @ right), np.nan)): np.isfinite,
    }
    for form, is_listed in forms.items():
        table = np.broadcast_to(form.dense(), excluded.shape).copy()
        table[excluded | ~is_listed(table)] = np.nan
        items, scores = form.best(keep, Sparse(excluded, dtype=np.float32)).ranked()
        np.testing.assert_array_equal(scores, -np.sort(-table, axis=1)[:, :keep])
        for row, own in enumerate(items):
            listed = own[own >= 0]
            assert len(set(listed)) == len(listed)
            np.testing.assert_array_equal(table[row, listed], scores[row, : len(listed)])


def test_ranking_keeps_equals_in_order_and_puts_gaps_last():
    lists = Lists(np.array([[-1, 5, 4, 3, 2, 1]]), np.array([[np.nan, -0.0, -2, 0.0, 3, -1]]))
    assert lists.ranked().items.tolist() == [[2, 5, 3, 1, 4, -1]]


def test_thinning_keeps_the_heaviest_cells_and_each_sum():
    matrix = thinned(Sparse(np.array([[1.0, 3, 2, 4], [0, 1, 0, 1]])), 2).toarray()
    assert matrix == pytest.approx(np.array([[0, 30 / 7, 0, 40 / 7], [0, 1, 0, 1]]))
