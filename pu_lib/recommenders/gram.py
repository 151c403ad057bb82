"""The one large inverse that the LS-SVM and EASE each need, computed in place."""

import numpy as np
from scipy.linalg import LinAlgError, lapack
from scipy.sparse import csr_array
from sklearn.utils.extmath import safe_sparse_dot

from pu_lib._common import Array, progress

BLOCK = 256  # rows at a time; it changes speed and memory, and no result


def blocks(n: int, size: int | None = None) -> list[slice]:
    """Cut the numbers from 0 up to n into consecutive slices of this size."""
    size = size or BLOCK
    return [slice(start, start + size) for start in range(0, n, size)]


def regularised_inverse(A: csr_array, diagonal: Array | float, out: Array | None = None) -> Array:
    """Give inv(AAᵀ + diag(diagonal)), with no second array of that size. It is written into ``out``, if given."""
    n = A.shape[0]
    gram = np.empty((n, n)) if out is None else out

    # AAᵀ is called the Gram matrix. It is symmetric, so only its upper triangle is needed.
    for rows in progress(blocks(n), "counting overlaps"):
        gram[rows, rows.start :] = safe_sparse_dot(A[rows], A[rows.start :].T, dense_output=True)
    gram[np.diag_indices(n)] += diagonal

    # Invert it by Cholesky's method. LAPACK works in place only on arrays that are stored by columns, so it is
    # given the transpose, in which our triangle is the lower one.
    cholesky_factor, failed = lapack.dpotrf(gram.T, lower=True, clean=False, overwrite_a=True)
    if failed:
        raise LinAlgError("The system is numerically singular: regularise more, with smaller costs.")
    transposed_inverse, _ = lapack.dpotri(cholesky_factor, lower=True, overwrite_c=True)
    inverse = transposed_inverse.T
    mirror_upper_triangle(inverse)
    return inverse


def mirror_upper_triangle(matrix: Array) -> None:
    """Make a square matrix symmetric, in place, by copying its upper triangle over its lower one."""
    for rows in blocks(len(matrix)):
        matrix[rows, : rows.start] = matrix[: rows.start, rows].T
        on_diagonal = matrix[rows, rows]
        matrix[rows, rows] = np.triu(on_diagonal) + np.triu(on_diagonal, 1).T
