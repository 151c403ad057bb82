"""The part of the LS-SVM that all users share: step 1 in lesson 08's appendix.

X has a row for each item. Let Z = [X, 1] be X with a column of ones for the intercept, and let the diagonal
matrix W hold each item's cost while it is unlabeled. A ridge fit of any targets t then predicts G·W·t, where

    B = inv(ZᵀWZ + diag(1, ..., 1, 0))        (columns x columns; the intercept has no penalty)
    G = Z·B·Zᵀ                                (items x items)

G·W turns targets into predictions, and statisticians call such a matrix the hat matrix.

A user needs only two things from G. ``blocks`` gives its entries among their own items, and ``combine`` gives
a weighted sum of those items' rows. The two classes here give the same answers from different inverses.
``UsersSide`` computes B as above, and ``ItemsSide`` is for data with few items. To follow the method, the two
formulas above are enough: the rest of this file saves time and memory.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from pu_lib._common import Array
from pu_lib.recommenders.gram import blocks, regularised_inverse

BYTES_PER_NUMBER = 8
# These change speed and memory, and no result.
CACHED_ITEMS = 2000  # this many of the most popular items have their rows worked out in advance
FEW_ITEMS = 200  # the block of a user with no more items than this is looked up, and not multiplied out
PANEL = 128  # columns at a time: a sparse product is fastest when its dense side fits the processor's cache


def bytes_on_each_side(n_columns: int, n_items: int) -> tuple[int, int]:
    """Give the size of the large arrays of ``ItemsSide``, and then of ``UsersSide``."""
    n_weights = n_columns + 1
    n_cached = min(CACHED_ITEMS, n_items)
    on_items_side = n_items**2
    on_users_side = n_weights**2 + n_weights * n_cached + n_cached**2
    return BYTES_PER_NUMBER * on_items_side, BYTES_PER_NUMBER * on_users_side


def hat_matrix(X: csr_array, costs: Array) -> "ItemsSide | UsersSide":
    """Do step 1, in the way that needs less memory."""
    n_items, n_columns = X.shape
    on_items_side, on_users_side = bytes_on_each_side(n_columns, n_items)
    if on_items_side <= on_users_side:
        return ItemsSide(X, costs)
    return UsersSide(X, costs)


class ItemsSide:
    """G itself, which fits in memory if the items are few.

    The Woodbury identity gives it from an items x items inverse:

        K = inv(XXᵀ + inv(W))
        M = K - k·kᵀ / sum(k),  where k holds the sums of K's rows
        G = inv(W) - inv(W)·M·inv(W)

    The second line frees the intercept from the penalty.
    """

    def __init__(self, X: csr_array, costs: Array) -> None:
        # To save memory, one array holds K, then M, and then G.
        G = regularised_inverse(X, 1 / costs)
        row_sums = G.sum(axis=1)
        for rows in blocks(len(G)):
            G[rows] -= np.outer(row_sums[rows], row_sums / row_sums.sum())  # now M
            G[rows] /= -np.outer(costs[rows], costs)  # now -inv(W)·M·inv(W)
        G[np.diag_indices_from(G)] += 1 / costs
        self.G = G

    def blocks(self, item_sets: list[Array]) -> Iterator[Array]:
        """Give G[items, items] for each set of items."""
        return (submatrix(self.G, items, items) for items in item_sets)

    def combine(self, weights: csr_array, batch_size: int, offset: float = 0) -> Iterator[Array]:
        """Give weights·G + offset, a batch of rows at a time."""
        return (weights[batch] @ self.G + offset for batch in blocks(weights.shape[0], batch_size))


class UsersSide:
    """B, from which any part of G = Z·B·Zᵀ can be worked out. It fits in memory if the users are few.

    Everything that we need starts from some items' rows of Z·B. A rare item has few entries in Z, so its row
    is the sum of a few rows of B. A popular item has hundreds, and most users have it, so its row is worked
    out once and kept.

    Attributes
    ----------
    Z : sparse matrix, items x columns
        X, with a column of ones.
    rows : array
        The rows of B, and under them each popular item's row of Z·B.
    recipes : sparse matrix, with a row for each item and a column for each of ``rows``
        Says which of ``rows`` to add up for each item, so that Z·B = recipes·rows.
    G_of_popular : array
        G among the popular items.
    """

    def __init__(self, X: csr_array, costs: Array) -> None:
        ones = csr_array(np.ones((X.shape[0], 1)))
        self.Z = hstack([X, ones], format="csr")
        n_columns = self.Z.shape[1]
        n_entries = np.diff(self.Z.indptr)
        popular = np.argsort(-n_entries, kind="stable")[:CACHED_ITEMS]
        self.rows = np.empty((n_columns + len(popular), n_columns))

        # B = inv(ZᵀWZ + diag(1, ..., 1, 0)), written straight into the top of ``rows``.
        penalty = np.r_[np.ones(n_columns - 1), 0]
        weighted_Z = diags_array(np.sqrt(costs)) @ self.Z
        B = regularised_inverse(weighted_Z.T.tocsr(), penalty, out=self.rows[:n_columns])

        # The rest only saves time later.
        Z_popular = self.Z[popular]
        ZB_popular = self.rows[n_columns:]
        for block in blocks(len(popular)):
            ZB_popular[block] = Z_popular[block].tocsc() @ B  # by columns, each row of B is read once
        self.G_of_popular = symmetric_product(Z_popular, ZB_popular)
        self.recipes = recipes_of_items(self.Z, popular)

    def blocks(self, item_sets: list[Array]) -> Iterator[Array]:
        """Give G[items, items] for each set of items."""
        small_blocks = self._small_blocks([items for items in item_sets if len(items) <= FEW_ITEMS])
        for items in item_sets:
            if len(items) <= FEW_ITEMS:
                yield next(small_blocks)
            else:
                ZB = self.recipes[items] @ self.rows
                yield self.Z[items] @ ZB.T

    def combine(self, weights: csr_array, batch_size: int, offset: float = 0) -> Iterator[Array]:
        """Give weights·G + offset, a batch of rows at a time."""
        # weights·Z·B holds each user's coefficients, one for each column of Z. The last is the intercept.
        coefficients = (weights @ self.recipes).tocsc() @ self.rows
        coefficients[:, -1] += offset
        return ((self.Z @ coefficients[batch].T).T for batch in blocks(len(coefficients), batch_size))

    def _small_blocks(self, item_sets: list[Array]) -> Iterator[Array]:
        """Give the same blocks faster, for small sets of items.

        The recipes of a small set use only a few of ``rows``. Between any two of those, the product through B
        is already stored, so we look it up. The block is then recipes·table·recipesᵀ.
        """
        n_columns = self.Z.shape[1]
        for used, recipes in without_empty_columns(self.recipes, item_sets):
            # ``used`` is in order, so the rows of B come first, and the popular items after them.
            n_of_B = used.searchsorted(n_columns)
            popular = used[n_of_B:] - n_columns
            table = np.empty((len(used), len(used)))
            table[:, :n_of_B] = submatrix(self.rows, used, used[:n_of_B])
            table[:n_of_B, n_of_B:] = table[n_of_B:, :n_of_B].T  # the table is symmetric
            table[n_of_B:, n_of_B:] = submatrix(self.G_of_popular, popular, popular)
            yield recipes @ table @ recipes.T


def symmetric_product(Z_popular: csr_array, ZB_popular: Array) -> Array:
    """Give G = Z·(Z·B)ᵀ among the popular items, by working out one half and mirroring it."""
    n_popular = len(ZB_popular)
    G = np.empty((n_popular, n_popular))
    for panel in blocks(n_popular, PANEL):
        # The lower half is the cheaper one, since the less popular items have the fewer entries to add up.
        onwards = slice(panel.start, n_popular)
        G[onwards, panel] = Z_popular[onwards] @ ZB_popular[panel].T
        G[panel, onwards] = G[onwards, panel].T
    return G


def recipes_of_items(Z: csr_array, popular: Array) -> csr_array:
    """Give ``UsersSide.recipes``. A rare item has its row of Z, and a popular one has a 1 for its stored row."""
    n_items = Z.shape[0]
    n_popular = len(popular)
    is_rare = np.ones(n_items)
    is_rare[popular] = 0
    of_rare_items = diags_array(is_rare) @ Z
    cells = (popular, np.arange(n_popular))
    of_popular_items = csr_array((np.ones(n_popular), cells), shape=(n_items, n_popular))
    return hstack([of_rare_items, of_popular_items], format="csr")


def submatrix(array: Array, rows: Array, columns: Array) -> Array:
    """Give ``array[np.ix_(rows, columns)]``, in a faster way: by each cell's place in the flattened array."""
    row_starts = rows[:, None] * np.intp(array.shape[1])
    return array.take(row_starts + columns)


def without_empty_columns(matrix: csr_array, row_sets: list[Array]) -> Iterator[tuple[Array, Array]]:
    """For each set of rows, give the columns in which it has entries, and those rows and columns as an array.

    Slicing a sparse matrix is slow, so it is done once for all the sets.
    """
    n_columns = matrix.shape[1]
    set_sizes = [len(rows) for rows in row_sets]
    entries = matrix[np.concatenate(row_sets)].tocoo()

    # Find each entry's set, and its row within that set.
    set_of_row = np.repeat(np.arange(len(row_sets)), set_sizes)
    set_of_entry = set_of_row[entries.row]
    first_row_of_set = np.r_[0, np.cumsum(set_sizes)]
    row_in_set = entries.row - first_row_of_set[set_of_entry]

    # Write each pair of a set and a column as one number. The distinct pairs are the columns that each set uses.
    pairs, pair_of_entry = np.unique(set_of_entry * n_columns + entries.col, return_inverse=True)
    set_of_pair, column_of_pair = np.divmod(pairs, n_columns)

    # Pairs and entries both stand set by set. Find where each set begins, and each entry's column within its set.
    set_numbers = np.arange(len(row_sets) + 1)
    first_pair = set_of_pair.searchsorted(set_numbers)
    first_entry = set_of_entry.searchsorted(set_numbers)
    column_in_set = pair_of_entry - first_pair[set_of_entry]

    for number, n_rows in enumerate(set_sizes):
        used_columns = column_of_pair[first_pair[number] : first_pair[number + 1]]
        its_entries = slice(first_entry[number], first_entry[number + 1])
        dense = np.zeros((n_rows, len(used_columns)))
        dense[row_in_set[its_entries], column_in_set[its_entries]] = entries.data[its_entries]
        yield used_columns, dense
