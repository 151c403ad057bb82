"""The one large inverse that the LS-SVM and EASE each need, computed in place."""

import numpy as np
from scipy.linalg import LinAlgError, lapack
from scipy.sparse import csr_array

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
        gram[block, : block.stop] = (A[block] @ A[: block.stop].T).toarray()
    gram[np.diag_indices(n)] += diagonal

    factor, failed = lapack.dpotrf(gram.T, clean=False, overwrite_a=True)
    if failed:
        raise LinAlgError("The system is numerically singular: regularise more, with smaller costs.")
    inverse = lapack.dpotri(factor, overwrite_c=True)[0].T
    for block in blocks(n):
        inverse[: block.start, block] = inverse[block, : block.start].T
        inverse[block, block] = np.tril(inverse[block, block]) + np.tril(inverse[block, block], -1).T
    return inverse
