"""The tops of many users' lists at once. Only a top can earn anything, so the rest is never sorted."""

import numpy as np
from scipy.sparse import csr_array

from pu_lib._common import TIE_DECIMALS, Array, round_for_ties

NDCG_AT, RECALL_AT = 10, 20  # the usual cut-offs in the literature on EASE and ALS
GROUPS_PER_PLACE = 32  # affects speed alone


def nth_best(scores: Array, n: int) -> Array:
    """A column of values just under each row's nth best finite score."""
    if np.isnan(scores).any():
        raise ValueError("The model's scores contain NaN.")
    cut = max(scores.shape[1] - n, 0)
    return np.maximum(np.partition(scores, cut, axis=1)[:, [cut]] - 10.0**-TIE_DECIMALS, np.finfo(float).min)


def in_reach(scores: Array, n: int) -> tuple[Array, Array]:
    """Cells that include each row's top n. Columns are dealt into groups, and only the best groups are opened."""
    n_groups = GROUPS_PER_PLACE * n
    whole = scores.shape[1] - scores.shape[1] % n_groups
    if whole < 2 * n_groups:
        return np.nonzero(scores >= nth_best(scores, n))  # type: ignore[return-value]
    grouped, rest = scores[:, :whole].reshape(len(scores), -1, n_groups), scores[:, whole:]
    maxima = grouped.max(axis=1)
    floor = nth_best(np.hstack([maxima, rest]), n)
    rows, groups = np.nonzero(maxima >= floor)
    opened, depth = np.nonzero(grouped[rows, :, groups] >= floor[rows])
    rest_rows, rest_columns = np.nonzero(rest >= floor)
    return np.r_[rows[opened], rest_rows], np.r_[depth * n_groups + groups[opened], whole + rest_columns]


def contenders(scores: Array, n: int) -> tuple[Array, Array, Array]:
    """(row, column, rounded score) of all that may be in a row's top n, by row and then best first."""
    rows, columns = in_reach(scores, n)
    values = round_for_ties(scores[rows, columns])
    order = np.lexsort((columns, -values, rows))
    return rows[order], columns[order], values[order]


def best_of_each_row(scores: Array, n: int) -> tuple[Array, Array, Array]:
    """(row, rank, column) of each row's n best finite scores. The earlier column wins a tie."""
    rows, columns, _ = contenders(scores, n)
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows) + 1
    listed = ranks <= n
    return rows[listed], ranks[listed], columns[listed]


def list_quality(scores: Array, hidden: csr_array) -> Array:
    """nDCG@10 and recall@20 for each row of scores, as ``ndcg_at`` and ``precision_recall_at`` give them."""
    rows, columns, values = contenders(scores, RECALL_AT)
    starts_a_tie = (np.diff(rows, prepend=-1) != 0) | (values != np.roll(values, 1))
    tie = np.cumsum(starts_a_tie) - 1
    ahead, tied = np.flatnonzero(starts_a_tie)[tie] - np.searchsorted(rows, rows), np.bincount(tie)[tie]
    is_hit, n_hidden = hidden.astype(bool).toarray()[rows, columns], np.diff(hidden.indptr)

    def earned_and_ideal(worth_of_places: Array) -> tuple[Array, Array]:
        earned_by, n = np.r_[0, np.cumsum(worth_of_places)], len(worth_of_places)
        earned = (earned_by[np.minimum(ahead + tied, n)] - earned_by[np.minimum(ahead, n)]) / tied
        return np.bincount(rows, earned * is_hit, len(scores)), earned_by[np.minimum(n_hidden, n)]

    gain, ideal = earned_and_ideal(1 / np.log2(np.arange(2, NDCG_AT + 2)))
    hits, _ = earned_and_ideal(np.ones(RECALL_AT))
    return np.column_stack([gain / ideal, hits / n_hidden])
