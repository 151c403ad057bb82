"""The part of the LS-SVM that all users share.

Let Z = [X, 1] have a row for each item, and let W hold each item's cost while it is unlabeled.
A ridge fit of any targets t then predicts G·W·t, where

    G = Z·inv(ZᵀWZ + diag(1, ..., 1, 0))·Zᵀ        (items x items)

A user needs only two things from G: ``block``, its entries among their own items, and ``combine``,
a weighted sum of those items' rows. The two classes give the same answers from different inverses.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from pu_lib._common import Array
from pu_lib.recommenders.gram import blocks, regularised_inverse

CACHED_ITEMS = 2000


def bytes_needed(n_users: int, n_items: int) -> int:
    """The size of the large arrays on the smaller side."""
    if n_items <= n_users:
        return 8 * n_items**2
    size, table_size = n_users + 1, n_users + 1 + min(CACHED_ITEMS, n_items)
    return 8 * (size**2 + size * table_size + table_size**2)


def submatrix(square: Array, indices: Array) -> Array:
    return square.take(indices.astype(np.intp)[:, None] * len(square) + indices)


class ItemsSide:
    """With fewer items than users, G itself fits in memory."""

    def __init__(self, X: csr_array, costs: Array) -> None:
        G = regularised_inverse(X, 1 / costs)
        row_sums = G.sum(axis=1)
        for block in blocks(len(G)):
            G[block] -= np.outer(row_sums[block], row_sums / row_sums.sum())  # frees the intercept
            G[block] /= -np.outer(costs[block], costs)
        G[np.diag_indices_from(G)] += 1 / costs
        self.G = G

    def block(self, items: Array) -> Array:
        return submatrix(self.G, items)

    def combine(self, weights: csr_array) -> Array:
        return weights @ self.G


class UsersSide:
    """With fewer users than items, keep B, the inverse in the middle of G = Z·B·Zᵀ.

    A popular item has hundreds of entries in Z and turns up in most users' blocks. So its row of
    Z·B is computed once and appended to B, and ``recipes`` says how to add up any item's row from
    that table: one entry for a popular item, and a few for a rare one.
    """

    def __init__(self, X: csr_array, costs: Array) -> None:
        self.Z = Z = hstack([X, csr_array(np.ones((X.shape[0], 1)))], format="csr")
        B = regularised_inverse((diags_array(np.sqrt(costs)) @ Z).T.tocsr(), np.r_[np.ones(X.shape[1]), 0])
        popular = np.argsort(-np.diff(Z.indptr), kind="stable")[:CACHED_ITEMS]
        n, k = len(B), len(popular)
        self.rows = np.vstack([B, Z[popular] @ B])
        self.table = np.empty((n + k, n + k))
        self.table[:, :n] = self.rows
        for block in blocks(k):
            columns = np.ascontiguousarray(self.rows[n:][block].T)
            self.table[:n, n:][:, block], self.table[n:, n:][:, block] = columns, Z[popular] @ columns

        is_rare = np.ones(Z.shape[0])
        is_rare[popular] = 0
        shortcuts = csr_array((np.ones(k), (popular, np.arange(k))), shape=(Z.shape[0], k))
        self.recipes = hstack([diags_array(is_rare) @ Z, shortcuts], format="csr")

    def block(self, items: Array) -> Array:
        # This builds recipes[items] without its empty columns, several times as fast as SciPy's slicing.
        stops = self.recipes.indptr[items + 1]
        lengths = stops - self.recipes.indptr[items]
        owner = np.arange(len(items)).repeat(lengths)
        entries = np.arange(len(owner)) + (stops - lengths.cumsum())[owner]
        columns = self.recipes.indices[entries]
        is_used = np.zeros(len(self.table), dtype=bool)
        is_used[columns] = True
        used = is_used.nonzero()[0]
        recipes = np.zeros((len(items), len(used)))
        recipes[owner, used.searchsorted(columns)] = self.recipes.data[entries]
        return recipes @ submatrix(self.table, used) @ recipes.T

    def combine(self, weights: csr_array) -> Array:
        coefficients = (weights @ self.recipes) @ self.rows
        return (self.Z @ coefficients.T).T
