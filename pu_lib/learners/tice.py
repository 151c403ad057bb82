"""TIcE (Bekker and Davis, 2018): find a region that is all positive, and see how much of it is labelled."""

import heapq
from collections.abc import Iterator
from itertools import count
from math import sqrt

import numpy as np
from sklearn.utils import check_random_state

from pu_lib._common import Array, Matrix, Seed, dense
from pu_lib.learners.support.copies import copy_groups

# The first two are Bekker and Davis's, as are the 5 in ``best_split``, the first guess at c and the rule for delta.
N_FOLDS = 5
MIN_ROWS = 10
MAX_SPLITS = 200  # ours, to bound the time


def lower_bound(s: Array, guess: float, delta: float) -> float:
    """A subset's labelled share, less a margin for chance, is at most the label frequency c."""
    if len(s) < MIN_ROWS:
        return 0.0
    return np.count_nonzero(s) / len(s) - sqrt(guess * (1 - guess) * (1 - delta) / (delta * len(s)))


def best_split(X: Array, s: Array) -> tuple[int, float] | None:
    """The (column, threshold) that gives a child the largest L/(T+5). Thresholds halve a column's range."""
    thresholds = (X.min(axis=0) + X.max(axis=0)) / 2
    above = thresholds < X
    rows_above, labelled_above = above.sum(axis=0), above[s].sum(axis=0)
    merit = np.maximum(
        labelled_above / (rows_above + 5), (s.sum() - labelled_above) / (len(s) - rows_above + 5)
    )
    merit[(rows_above == 0) | (rows_above == len(s))] = -1
    column = int(merit.argmax())
    return (column, thresholds[column]) if merit[column] > 0 else None


def tree_nodes(X: Array, s: Array, grows_tree: Array, guess: float, delta: float) -> Iterator[Array]:
    """Grow a tree best-first on the flagged rows, and yield the other rows' labels in each node."""
    age = count()
    queue = [(0.0, next(age), np.arange(len(s)))]
    yield s[~grows_tree]
    for _ in range(MAX_SPLITS):
        if not queue:
            return
        rows = heapq.heappop(queue)[2]
        growing = rows[grows_tree[rows]]
        if not s[growing].any() or (split := best_split(X[growing], s[growing])) is None:
            continue
        above = X[rows, split[0]] > split[1]
        for child in rows[above], rows[~above]:
            estimating = child[~grows_tree[child]]
            yield s[estimating]
            if len(estimating) > MIN_ROWS:
                promise = lower_bound(s[child[grows_tree[child]]], guess, delta)
                heapq.heappush(queue, (-promise, next(age), child))


def tice_label_frequency(X: Matrix, s: Array, random_state: Seed) -> float:
    """The best bound over a tree's nodes, averaged over folds. A second pass reuses it in the margin."""
    X = dense(X)
    group_of_row = copy_groups(X)  # copies of a row share a fold
    fold_of_group = check_random_state(random_state).permutation(group_of_row.max() + 1) % N_FOLDS
    folds = fold_of_group[group_of_row]
    c = 0.5
    for _ in range(2):
        bounds = []
        for fold in range(N_FOLDS):
            delta = max(0.025, 1 / (1 + 0.004 * (folds != fold).sum()))
            bounds.append(
                max(lower_bound(node, c, delta) for node in tree_nodes(X, s, folds == fold, c, delta))
            )
        c = float(max(np.mean(bounds), s.mean()))
    return c
