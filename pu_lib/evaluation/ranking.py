"""The tops of many users' lists at once. Only a top can earn anything, so the rest is never sorted."""

import numpy as np
from scipy.sparse import csr_array

from pu_lib._common import TIE_DECIMALS, Array, round_for_ties

NDCG_AT, RECALL_AT = 10, 20  # the usual cut-offs in the literature on EASE and ALS
POPULARITY_AT = 10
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


class TopLists:
    """The top 20 of each row of scores, with all the items that tie for one of those places.

    Each array has an entry for each such item. Every measure is a mean over the orders of tied items.
    """

    def __init__(self, scores: Array) -> None:
        self.n_lists = len(scores)
        self.rows, self.columns, values = contenders(scores, RECALL_AT)

        # A tie is a run of equal scores in one list. An item with no equal is a tie of one.
        starts_a_list = np.diff(self.rows, prepend=-1) != 0
        has_a_new_score = values != np.roll(values, 1)
        starts_a_tie = starts_a_list | has_a_new_score
        tie_number = np.cumsum(starts_a_tie) - 1

        start_of_its_tie = np.flatnonzero(starts_a_tie)[tie_number]
        start_of_its_list = np.searchsorted(self.rows, self.rows)
        self.n_ahead = start_of_its_tie - start_of_its_list
        self.n_tied = np.bincount(tie_number)[tie_number]

    def quality(self, hidden: csr_array) -> tuple[Array, Array]:
        """Give each list's nDCG@10 and recall@20. ``hidden`` has a row of hidden likes for each list."""
        is_hit = hidden.astype(bool).toarray()[self.rows, self.columns]
        n_hidden = np.diff(hidden.indptr)

        # nDCG: a hit at rank i earns 1 / log2(i + 1). The ideal list has all the hidden likes first.
        discounts = 1 / np.log2(np.arange(2, NDCG_AT + 2))
        gain = self._sum_by_list(self._expected_worth(discounts) * is_hit)
        ideal_gain = worth_of_first_places(discounts, n_hidden)

        # Recall: the share of the hidden likes that are in the top 20.
        n_hits = self._sum_by_list(self._chance_of_top(RECALL_AT) * is_hit)
        return gain / ideal_gain, n_hits / n_hidden

    def popularity(self, like_counts: Array) -> Array:
        """Give the mean like count of the items in each top ten. It is NaN for an empty list."""
        chance = self._chance_of_top(POPULARITY_AT)
        n_likes = self._sum_by_list(chance * like_counts[self.columns])
        n_listed = self._sum_by_list(chance)
        return n_likes / np.where(n_listed > 0, n_listed, np.nan)

    def _chance_of_top(self, n: int) -> Array:
        """Give each item's chance of a place in the top n."""
        return self._expected_worth(np.ones(n))

    def _expected_worth(self, worth_of_places: Array) -> Array:
        """Give each item the mean worth of the places that its tie covers."""
        before_the_tie = worth_of_first_places(worth_of_places, self.n_ahead)
        with_the_tie = worth_of_first_places(worth_of_places, self.n_ahead + self.n_tied)
        return (with_the_tie - before_the_tie) / self.n_tied

    def _sum_by_list(self, values: Array) -> Array:
        return np.bincount(self.rows, weights=values, minlength=self.n_lists)


def worth_of_first_places(worth_of_places: Array, counts: Array) -> Array:
    """For each count, add up the worth of that many places from the top. Later places are worth nothing."""
    running_total = np.r_[0, np.cumsum(worth_of_places)]
    return running_total[np.minimum(counts, len(worth_of_places))]


def list_quality(scores: Array, hidden: csr_array) -> Array:
    """Give two columns, nDCG@10 and recall@20, as ``ndcg_at`` and ``precision_recall_at`` would for each row."""
    return np.column_stack(TopLists(scores).quality(hidden))
