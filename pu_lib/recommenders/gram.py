"""The one large inverse that the LS-SVM and EASE each need, computed in place."""

import numpy as np
from scipy.linalg import LinAlgError, lapack
from scipy.sparse import csr_array
from sklearn.utils.extmath import safe_sparse_dot

from pu_lib._common import Array, progress

BLOCK = 256


def blocks(n: int, size: int | None = None) -> list[slice]:
    size = size or BLOCK
    return [slice(start, start + size) for start in range(0, n, size)]


def regularised_inverse(A: csr_array, diagonal: Array | float, out: Array | None = None) -> Array:
    """inv(AAᵀ + diag(diagonal)), using no second array of that size."""
    n = A.shape[0]
    gram = np.empty((n, n)) if out is None else out
    # LAPACK reads and fills in one triangle only, and works in place on column-major arrays.
    for block in progress(blocks(n), "counting overlaps"):
        gram[block, block.start :] = safe_sparse_dot(A[block], A[block.start :].T, dense_output=True)
    gram[np.diag_indices(n)] += diagonal

    factor, failed = lapack.dpotrf(gram.T, lower=True, clean=False, overwrite_a=True)
    if failed:
        raise LinAlgError("The system is numerically singular: regularise more, with smaller costs.")
    inverse = lapack.dpotri(factor, lower=True, overwrite_c=True)[0].T
    for block in blocks(n):
        inverse[block, : block.start] = inverse[: block.start, block].T
        inverse[block, block] = np.triu(inverse[block, block]) + np.triu(inverse[block, block], 1).T
    return inverse
