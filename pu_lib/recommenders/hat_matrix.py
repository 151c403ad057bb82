"""The part of the LS-SVM that all users share: step 1 in lesson 08's appendix.

Let Z = [X, 1] have a row for each item, and let W hold each item's cost while it is unlabeled.
A ridge fit of any targets t then predicts G·W·t, so its hat matrix is G·W, where

    G = Z·inv(ZᵀWZ + diag(1, ..., 1, 0))·Zᵀ        (items x items)

A user needs only two things from G: their block, its entries among their own items, and ``combine``,
a weighted sum of those items' rows, for ``size`` users at a time.
The two classes give the same answers from different inverses. ``UsersSide`` is the notebook's way.
"""

from collections.abc import Iterator
from itertools import pairwise, starmap

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from pu_lib._common import Array
from pu_lib.recommenders.gram import blocks, regularised_inverse

# These change speed and memory, and no result.
CACHED_ITEMS, FEW_ITEMS = 2000, 200
PANEL = 128  # a sparse product is fastest when its dense side fits the processor's cache


def bytes_on_each_side(n_columns: int, n_items: int) -> tuple[int, int]:
    """The size of the large arrays of ``ItemsSide``, and of ``UsersSide``."""
    n, k = n_columns + 1, min(CACHED_ITEMS, n_items)
    return 8 * n_items**2, 8 * (n * n + n * k + k * k)


def hat_matrix(X: csr_array, costs: Array) -> "ItemsSide | UsersSide":
    items_side, users_side = bytes_on_each_side(X.shape[1], X.shape[0])
    return (ItemsSide if items_side <= users_side else UsersSide)(X, costs)


def submatrix(array: Array, rows: Array, columns: Array) -> Array:
    return array.take(rows[:, None] * np.intp(array.shape[1]) + columns)


def without_empty_columns(matrix: csr_array, row_sets: list[Array]) -> Iterator[tuple[Array, Array]]:
    """For each set of rows: the columns that it uses, and its entries there. All are sliced at once, for speed."""
    sizes, width = [len(rows) for rows in row_sets], matrix.shape[1]
    entries, first_row = matrix[np.concatenate(row_sets)].tocoo(), np.r_[0, np.cumsum(sizes)]
    owner = np.repeat(np.arange(len(sizes)), sizes)[entries.row]
    keys, place = np.unique(owner * width + entries.col, return_inverse=True)
    first_key, first_entry = (ids.searchsorted(np.arange(len(sizes) + 1)) for ids in (keys // width, owner))
    row, column, used = entries.row - first_row[owner], place - first_key[owner], keys % width
    for size, its_keys, its_entries in zip(
        sizes, pairwise(first_key.tolist()), starmap(slice, pairwise(first_entry.tolist())), strict=True
    ):
        dense = np.zeros((size, its_keys[1] - its_keys[0]))
        dense[row[its_entries], column[its_entries]] = entries.data[its_entries]
        yield used[slice(*its_keys)], dense


class ItemsSide:
    """With few items, G itself fits in memory.

    By the Woodbury identity, G = inv(W) - inv(W)·M·inv(W), where M = inv(XXᵀ + inv(W)) less a term
    of rank one for the intercept. One array holds M and then G.
    """

    def __init__(self, X: csr_array, costs: Array) -> None:
        G = regularised_inverse(X, 1 / costs)
        row_sums = G.sum(axis=1)
        for block in blocks(len(G)):
            G[block] -= np.outer(row_sums[block], row_sums / row_sums.sum())  # frees the intercept
            G[block] /= -np.outer(costs[block], costs)
        G[np.diag_indices_from(G)] += 1 / costs
        self.G = G

    def blocks(self, item_sets: list[Array]) -> Iterator[Array]:
        return (submatrix(self.G, items, items) for items in item_sets)

    def combine(self, weights: csr_array, size: int, offset: float = 0) -> Iterator[Array]:
        return (weights[batch] @ self.G + offset for batch in blocks(weights.shape[0], size))


class UsersSide:
    """With few users, keep B, the inverse in the middle of G = Z·B·Zᵀ.

    A popular item has hundreds of entries in Z and turns up in most users' blocks. So its row of
    Z·B is computed once and appended to B, and ``recipes`` says how to add up any item's row from
    those ``rows``: one entry for a popular item, and a few for a rare one.
    """

    def __init__(self, X: csr_array, costs: Array) -> None:
        self.Z = Z = hstack([X, csr_array(np.ones((X.shape[0], 1)))], format="csr")
        popular = np.argsort(-np.diff(Z.indptr), kind="stable")[:CACHED_ITEMS]
        n, k = Z.shape[1], len(popular)
        self.rows, self.G_of_popular = np.empty((n + k, n)), np.empty((k, k))
        penalty = np.r_[np.ones(n - 1), 0]
        B = regularised_inverse((diags_array(np.sqrt(costs)) @ Z).T.tocsr(), penalty, out=self.rows[:n])
        Z_popular = Z[popular]
        for block in blocks(k):
            self.rows[n:][block] = Z_popular[block].tocsc() @ B  # by columns, each row of B is read once
        for panel in blocks(k, PANEL):
            # G is symmetric, and the less popular items have the fewer entries to add up.
            onwards = slice(panel.start, k)
            self.G_of_popular[onwards, panel] = Z_popular[onwards] @ self.rows[n:][panel].T
            self.G_of_popular[panel, onwards] = self.G_of_popular[onwards, panel].T

        is_rare = np.ones(Z.shape[0])
        is_rare[popular] = 0
        shortcuts = csr_array((np.ones(k), (popular, np.arange(k))), shape=(Z.shape[0], k))
        self.recipes = hstack([diags_array(is_rare) @ Z, shortcuts], format="csr")

    def blocks(self, item_sets: list[Array]) -> Iterator[Array]:
        small = self._small_blocks([items for items in item_sets if len(items) <= FEW_ITEMS])
        for items in item_sets:
            yield (
                next(small)
                if len(items) <= FEW_ITEMS
                else self.Z[items] @ (self.recipes[items] @ self.rows).T
            )

    def _small_blocks(self, item_sets: list[Array]) -> Iterator[Array]:
        """Z[items]·B·Z[items]ᵀ, but faster: look up G among the few ``rows`` used, and mix it by the recipes."""
        n = self.Z.shape[1]
        for used, recipes in without_empty_columns(self.recipes, item_sets):
            m = used.searchsorted(n)  # the first m are rows of B, and the rest are popular items
            table, popular = np.empty((len(used), len(used))), used[m:] - n
            table[:, :m] = submatrix(self.rows, used, used[:m])
            table[:m, m:] = table[m:, :m].T
            table[m:, m:] = submatrix(self.G_of_popular, popular, popular)
            yield recipes @ table @ recipes.T

    def combine(self, weights: csr_array, size: int, offset: float = 0) -> Iterator[Array]:
        coefficients = (weights @ self.recipes).tocsc() @ self.rows
        coefficients[:, -1] += offset
        return ((self.Z @ coefficients[batch].T).T for batch in blocks(len(coefficients), size))
