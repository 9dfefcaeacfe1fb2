"""The few operations on sparse matrices that many modules need."""

from typing import TypeAlias

import numpy as np
import polars as pl
import scipy.sparse as sp

from features.arrays import Floats, Integers

Sparse: TypeAlias = sp.csr_array

CELLS_AT_ONCE = 5_000_000


def sparse(
    rows: pl.Series, columns: pl.Series, shape: tuple[int, int], values: pl.Series | None = None
) -> Sparse:
    """A matrix of ones, or of `values`, from codes. Repeated cells add up."""
    cells = np.ones(len(rows), np.float32) if values is None else values.to_numpy()
    return Sparse((cells, (rows.to_numpy(), columns.to_numpy())), shape, np.float32)


def membership(codes: pl.Series, labels: pl.Series, size: int, least: int = 2) -> Sparse:
    """One row for each code, one column for each label that at least `least` codes carry."""
    pairs = (
        pl.DataFrame({"code": codes, "label": labels})
        .drop_nulls()
        .filter(pl.len().over("label") >= least)
    )
    columns = pairs["label"].rank("dense") - 1
    return sparse(pairs["code"], columns, (size, columns.n_unique()))


def scale_rows(matrix: Sparse, factors: Floats) -> Sparse:
    return Sparse(sp.diags_array(factors.astype(matrix.dtype)) @ matrix)


def unit_rows(matrix: Sparse) -> Sparse:
    """Scale each row to length one. An empty row stays empty."""
    return scale_rows(matrix, 1 / np.sqrt(np.maximum(matrix.power(2).sum(axis=1), 1e-12)))


def mean_rows(matrix: Sparse) -> Sparse:
    """Scale each row to sum to one, so that multiplying by the matrix takes means."""
    return scale_rows(matrix, 1 / np.maximum(matrix.sum(axis=1), 1e-12))


def paired_dots(left: Sparse, left_rows: Integers, right: Sparse, right_rows: Integers) -> Floats:
    """The dot product of each pair of rows, in bounded memory."""
    left.sort_indices()
    right.sort_indices()
    cells = np.diff(left.indptr)[left_rows].sum() + np.diff(right.indptr)[right_rows].sum()
    batches = np.array_split(np.arange(len(left_rows)), cells // CELLS_AT_ONCE + 1)
    return np.concatenate(
        [left[left_rows[rows]].multiply(right[right_rows[rows]]).sum(axis=1) for rows in batches]
    )


def truncated_svd(matrix: Sparse, rank: int, seed: int) -> tuple[Floats, Floats, Floats]:
    """The `rank` leading singular triplets, or all that the matrix has, the largest first."""
    if rank < min(matrix.shape) // 2 and matrix.nnz:
        left, values, right = sp.linalg.svds(matrix, rank, rng=np.random.default_rng(seed))
        return left[:, ::-1], values[::-1], right[::-1]
    left, values, right = np.linalg.svd(matrix.toarray(), full_matrices=False)
    return left[:, :rank], values[:rank], right[:rank]


def embed(matrix: Sparse, rank: int, seed: int) -> tuple[Floats, Floats]:
    """Directions for the rows and for the columns, in the space of the leading singular vectors."""
    left, values, right = truncated_svd(matrix, rank, seed)
    rows, columns = (
        points / (np.linalg.norm(points, axis=1, keepdims=True) + 1e-6)
        for points in (left * values, right.T * values)
    )
    return rows, columns
