import numpy as np
import polars as pl

from features.matrices import Sparse, padded, paired_dots


def test_paired_dots_leave_unsorted_matrices_as_other_threads_see_them():
    left = Sparse((np.float32([3, 1, 2]), [2, 0, 1], [0, 2, 3]), (2, 3))
    right = Sparse((np.float32([10, 100, 5]), [2, 0, 1], [0, 2, 3]), (2, 3))

    dots = paired_dots(left, np.array([0, 0, 1]), right, np.array([0, 1, 1]))

    assert dots.tolist() == [130, 0, 10]
    assert left.indices.tolist() == right.indices.tolist() == [2, 0, 1]


def test_padded_lists_keep_their_order_and_their_gaps():
    rows, codes = pl.Series([2, 0, 0, 0, 0]), pl.Series([4, 9, None, 7, 1])

    assert padded(rows, codes, (3, 3)).tolist() == [[9, -1, 7], [-1, -1, -1], [4, -1, -1]]
