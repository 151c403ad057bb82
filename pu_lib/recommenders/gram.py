"""The one large inverse that the LS-SVM and EASE each need, computed in place."""

import numpy as np
from scipy.linalg import LinAlgError, lapack
from scipy.sparse import csr_array

from pu_lib._common import Array, progress

BLOCK = 256


def blocks(n: int) -> list[slice]:
    return [slice(start, start + BLOCK) for start in range(0, n, BLOCK)]


def regularised_inverse(A: csr_array, diagonal: Array | float) -> Array:
    """inv(AAᵀ + diag(diagonal)), using no second array of that size."""
    n, transposed = A.shape[0], A.T.tocsr()
    gram = np.empty((n, n))
    for block in progress(blocks(n), "counting overlaps"):
        (A[block] @ transposed).toarray(out=gram[block])
    gram[np.diag_indices(n)] += diagonal

    # LAPACK works in place on column-major arrays, and fills in one triangle only.
    factor, failed = lapack.dpotrf(gram.T, overwrite_a=True)
    if failed:
        raise LinAlgError("The system is numerically singular: regularise more, with smaller costs.")
    inverse = lapack.dpotri(factor, overwrite_c=True)[0].T
    for block in blocks(n):
        inverse[: block.start, block] = inverse[block, : block.start].T
        inverse[block, block] += np.tril(inverse[block, block], -1).T
    return inverse
