"""TIcE (Bekker and Davis, 2018): find a region that is all positive, and see how much of it is labelled."""

import heapq
from collections.abc import Iterator
from itertools import count
from math import sqrt

import numpy as np
from sklearn.utils import check_random_state

from pu_lib._common import Array, Matrix, Seed, dense
from pu_lib.learners.support.copies import copy_groups

# These numbers are Bekker and Davis's, as is the rule for delta below.
N_FOLDS = 5
MIN_ROWS = 10
EXTRA_ROWS = 5  # added to a child's size when a split is judged, so that a tiny child cannot win
FIRST_GUESS = 0.5  # at the label frequency c
MAX_SPLITS = 200  # ours, to bound the time


def lower_bound(s: Array, guess: float, delta: float) -> float:
    """Return a lower bound on the label frequency c, from the labels of a subset of the rows.

    A subset's labelled share is at most c, except by chance. The allowance for chance needs a ``guess``
    at c, and the bound fails with a probability of at most ``delta``.
    """
    n_rows = len(s)
    if n_rows < MIN_ROWS:
        return 0.0
    labelled_share = np.count_nonzero(s) / n_rows
    # The one-sided Chebyshev inequality gives √(c(1 - c)(1 - δ) / (δn)).
    variance = guess * (1 - guess)
    allowance = sqrt(variance * (1 - delta) / (delta * n_rows))
    return labelled_share - allowance


def best_split(X: Array, s: Array) -> tuple[int, float] | None:
    """Return the column and threshold that give a child the highest labelled share, or None if none splits."""
    thresholds = (X.min(axis=0) + X.max(axis=0)) / 2  # the middle of each column's range
    is_above = thresholds < X
    rows_above = is_above.sum(axis=0)
    rows_below = len(s) - rows_above
    labelled_above = is_above[s].sum(axis=0)
    labelled_below = s.sum() - labelled_above

    share_above = labelled_above / (rows_above + EXTRA_ROWS)
    share_below = labelled_below / (rows_below + EXTRA_ROWS)
    merit = np.maximum(share_above, share_below)
    merit[(rows_above == 0) | (rows_below == 0)] = -1  # such a column splits nothing
    column = int(merit.argmax())
    if merit[column] <= 0:
        return None
    return column, thresholds[column]


def tree_nodes(X: Array, s: Array, grows_tree: Array, guess: float, delta: float) -> Iterator[Array]:
    """Grow a tree on the rows that ``grows_tree`` flags, and yield the other rows' labels in each node.

    The node with the highest bound is split first. The rows that choose the splits are never counted in
    the estimate, since a node was chosen because many of them are labelled.
    """
    # The queue gives its least entry first. An entry is (minus the bound, a number that breaks ties, rows).
    arrival = count()
    queue = [(0.0, next(arrival), np.arange(len(s)))]
    yield s[~grows_tree]  # the root
    for _ in range(MAX_SPLITS):
        if not queue:
            return
        _, _, rows = heapq.heappop(queue)
        growing = rows[grows_tree[rows]]
        if not s[growing].any():
            continue
        split = best_split(X[growing], s[growing])
        if split is None:
            continue

        column, threshold = split
        is_above = X[rows, column] > threshold
        for child in rows[is_above], rows[~is_above]:
            estimating = child[~grows_tree[child]]
            yield s[estimating]
            if len(estimating) > MIN_ROWS:
                growing_in_child = child[grows_tree[child]]
                bound = lower_bound(s[growing_in_child], guess, delta)
                heapq.heappush(queue, (-bound, next(arrival), child))


def best_bound(X: Array, s: Array, grows_tree: Array, guess: float) -> float:
    """Grow one tree, and return the highest lower bound on c among its nodes."""
    n_estimating = (~grows_tree).sum()
    delta = max(0.025, 1 / (1 + 0.004 * n_estimating))
    nodes = tree_nodes(X, s, grows_tree, guess, delta)
    return max(lower_bound(labels, guess, delta) for labels in nodes)


def tice_label_frequency(X: Matrix, s: Array, random_state: Seed) -> float:
    """Estimate the label frequency c, as the mean over the folds of the best bound in each fold's tree."""
    X = dense(X)
    group_of_row = copy_groups(X)  # copies of a row share a fold
    n_groups = group_of_row.max() + 1
    fold_of_group = check_random_state(random_state).permutation(n_groups) % N_FOLDS
    fold_of_row = fold_of_group[group_of_row]

    # The bounds need a guess at c, so a second pass uses the result of the first.
    c = FIRST_GUESS
    for _ in range(2):
        bounds = [best_bound(X, s, fold_of_row == fold, c) for fold in range(N_FOLDS)]
        c = float(max(np.mean(bounds), s.mean()))  # c cannot be under the labelled share
    return c
