"""The few operations on sparse matrices that many modules need."""

from typing import Any, TypeAlias

import numpy as np
import polars as pl
import scipy.sparse as sp

from features.arrays import Floats, Integers

Sparse: TypeAlias = sp.csr_array
Codes: TypeAlias = Any

CELLS_AT_ONCE = 5_000_000


def sparse(
    rows: pl.Series, columns: pl.Series, shape: tuple[int, int], values: pl.Series | None = None
) -> Sparse:
    """A matrix of ones, or of `values`, from codes. Repeated cells add up."""
    cells = np.ones(len(rows), np.float32) if values is None else values.to_numpy()
    return Sparse((cells, (rows.to_numpy(), columns.to_numpy())), shape, np.float32)


def cell_keys(rows: Codes, columns: Codes) -> Codes:
    """One integer for each pair of codes, in arrays or in Polars. They sort as the pairs do."""
    wide = rows.astype(np.int64) if isinstance(rows, np.ndarray) else rows.cast(pl.Int64)
    return wide * 2**32 + columns


def membership(codes: pl.Series, labels: pl.Series, size: int, least: int = 2) -> Sparse:
    """One row for each code, one column for each label that at least `least` codes carry."""
    pairs = (
        pl.DataFrame({"code": codes, "label": labels})
        .drop_nulls()
        .filter(pl.len().over("label") >= least)
    )
    columns = pairs["label"].rank("dense") - 1
    return sparse(pairs["code"], columns, (size, columns.n_unique()))


def padded(rows: pl.Series, codes: pl.Series, shape: tuple[int, int]) -> Integers:
    """Each row's first codes in their order, and then -1. A null keeps its place, as -1."""
    cells = pl.DataFrame({"row": rows, "code": codes.fill_null(-1)})
    cells = cells.with_columns(place=pl.int_range(pl.len()).over("row"))
    cells, lists = cells.filter(pl.col("place") < shape[1]), np.full(shape, -1, np.int32)
    lists[cells["row"], cells["place"]] = cells["code"]
    return lists


def identity(size: int) -> Sparse:
    return sp.eye_array(size, dtype=np.float32, format="csr")


def cells_of(matrix: Sparse, row: int | None) -> Integers:
    """The columns that a row fills. No row fills none."""
    return matrix.indices[slice(0) if row is None else slice(*matrix.indptr[row : row + 2])]


def scale_rows(matrix: Sparse, factors: Floats) -> Sparse:
    return Sparse(sp.diags_array(factors.astype(matrix.dtype)) @ matrix)


def unit_rows(matrix: Sparse) -> Sparse:
    """Scale each row to length one. An empty row stays empty."""
    return scale_rows(matrix, 1 / np.sqrt(np.maximum(matrix.power(2).sum(axis=1), 1e-12)))


def mean_rows(matrix: Sparse) -> Sparse:
    """Scale each row to sum to one, so that multiplying by the matrix takes means."""
    return scale_rows(matrix, 1 / np.maximum(matrix.sum(axis=1), 1e-12))


def scale_columns(matrix: Sparse, factors: Floats) -> Sparse:
    scaled = matrix.data * factors.astype(matrix.dtype)[matrix.indices]
    return Sparse((scaled, matrix.indices.copy(), matrix.indptr.copy()), matrix.shape)


def damped(counts: Floats | Integers, exponent: float) -> Floats:
    """One over a power of each count. None counts as one."""
    return np.maximum(counts, 1.0) ** -exponent


def normalised(matrix: Sparse) -> Sparse:
    """Each cell over the roots of its row's sum and its column's."""
    rows, columns = (damped(matrix.sum(axis=axis), 0.5) for axis in (1, 0))
    return scale_rows(scale_columns(matrix, columns), rows)


def thinned(matrix: Sparse, most: int) -> Sparse:
    """With at most so many cells in a row, the heaviest, scaled to keep the row's sum."""
    sizes = np.diff(matrix.indptr)
    if sizes.max(initial=0) <= most:
        return matrix
    matrix, rng = matrix.copy(), np.random.default_rng(0)
    for row in np.flatnonzero(sizes > most):
        cells = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        total = cells.sum()
        cells[np.lexsort((rng.random(len(cells)), cells))[:-most]] = 0
        cells *= total / cells.sum()
    matrix.eliminate_zeros()
    return matrix


def csr_arrays(matrix: Sparse) -> tuple[Integers, Integers, Floats]:
    """The three arrays in the types that the kernels are compiled for."""
    return (
        matrix.indptr.astype(np.int32, copy=False),
        matrix.indices.astype(np.int32, copy=False),
        matrix.data.astype(np.float32, copy=False),
    )


def paired_dots(left: Sparse, left_rows: Integers, right: Sparse, right_rows: Integers) -> Floats:
    """The dot product of each pair of rows. It is quickest where their indices are sorted."""
    from features.kernels import row_dots

    # Not in place, since other threads may be reading the same matrices.
    left, right = (m if m.has_sorted_indices else m.sorted_indices() for m in (left, right))
    rows = (np.array(each, np.int64) for each in (left_rows, right_rows))
    return row_dots(csr_arrays(left), csr_arrays(right), *rows)
