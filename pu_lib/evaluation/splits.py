"""Seeded ways to divide data into a part to learn from and a part to test on."""

import numpy as np
from scipy.sparse import csr_array

from pu_lib._common import Array, compact_csr


def floor_share(share: float | Array, count: int | Array) -> Array:
    """⌊share * count⌋, guarded against rounding: 0.29 * 100 is 28.999... in floating point."""
    return np.floor(share * np.asarray(count) + 1e-9).astype(int)


def stratified_folds(s: Array, n_folds: int, rng: np.random.Generator) -> Array:
    """A fold number for each row. Positives, then the rest, are shuffled and dealt out like cards."""
    deck = np.r_[rng.permutation(np.flatnonzero(s)), rng.permutation(np.flatnonzero(~s))]
    folds = np.empty(len(s), dtype=int)
    for fold in range(n_folds):
        folds[deck[fold::n_folds]] = fold
    return folds


def flag_hidden(sizes: Array, share: float, rng: np.random.Generator, times: Array | None = None) -> Array:
    """Flag a share of each user's rows, rounded down: the latest if there are times, and else at random.

    The rows stand user by user, and ``sizes`` counts them. Rows of equal time are in a random order.
    """
    is_hidden = np.zeros(sizes.sum(), dtype=bool)
    for start, size, count in zip(sizes.cumsum() - sizes, sizes, floor_share(share, sizes), strict=True):
        rows = start + rng.permutation(size)
        if times is not None:
            rows = rows[np.argsort(-times[rows], kind="stable")]
        is_hidden[rows[:count]] = True
    return is_hidden


def hide_share(matrix: csr_array, share: float, rng: np.random.Generator) -> tuple[csr_array, csr_array]:
    """Split a users x items matrix into (kept, hidden), with the same share of each user's items hidden."""
    is_hidden = flag_hidden(np.diff(matrix.indptr), share, rng)

    def part(mask: Array) -> csr_array:
        return compact_csr(csr_array((mask, matrix.indices, matrix.indptr), shape=matrix.shape))

    return part(~is_hidden), part(is_hidden)


def generator(random_state: object) -> np.random.Generator:
    try:
        return np.random.default_rng(random_state)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise ValueError(f"random_state must be a whole number of 0 or more, not {random_state!r}.") from None
