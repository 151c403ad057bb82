"""Seeded ways to divide data into a part to learn from and a part to test on."""

import numpy as np
from scipy.sparse import csr_array

from pu_lib._common import Array, compact_csr


def floor_share(share: float, count: int | Array) -> Array:
    """⌊share * count⌋, guarded against rounding: 0.29 * 100 is 28.999... in floating point."""
    return np.floor(share * np.asarray(count) + 1e-9).astype(int)


def stratified_folds(s: Array, n_folds: int, rng: np.random.Generator) -> Array:
    """A fold number for each row. Positives, then the rest, are shuffled and dealt out like cards."""
    deck = np.r_[rng.permutation(np.flatnonzero(s)), rng.permutation(np.flatnonzero(~s))]
    folds = np.empty(len(s), dtype=int)
    for fold in range(n_folds):
        folds[deck[fold::n_folds]] = fold
    return folds


def hide(matrix: csr_array, counts: Array, rng: np.random.Generator) -> tuple[csr_array, csr_array]:
    """Split a users x items matrix into (kept, hidden), hiding ``counts[u]`` random items of user u."""
    is_hidden = np.zeros(matrix.nnz, dtype=bool)
    for start, stop, count in zip(matrix.indptr[:-1], matrix.indptr[1:], counts, strict=True):
        is_hidden[start + rng.permutation(stop - start)[:count]] = True

    def part(mask: Array) -> csr_array:
        return compact_csr(csr_array((mask, matrix.indices, matrix.indptr), shape=matrix.shape))

    return part(~is_hidden), part(is_hidden)


def hide_share(matrix: csr_array, share: float, rng: np.random.Generator) -> tuple[csr_array, csr_array]:
    """Hide the same share of each user's items, rounded down."""
    return hide(matrix, floor_share(share, np.diff(matrix.indptr)), rng)
