"""The tops of many users' lists at once. Only a top can earn anything, so the rest is never sorted.

Every function here takes ``scores`` with a row for each user and a column for each item. An item that scores
minus infinity is never listed. ``metrics.py`` has the same measures for one list, and is the easier to read.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pu_lib._common import TIE_DECIMALS, Array, round_for_ties

# The first two are the usual lengths in the literature on EASE and ALS.
NDCG_AT = 10
RECALL_AT = 20
POPULARITY_AT = 10
GROUPS_PER_PLACE = 32  # it changes speed, and no result


class Candidates(NamedTuple):
    """The cells that may be in their row's top n, row by row and then best first."""

    rows: Array
    columns: Array
    scores: Array  # rounded, so that tied scores are equal


def top_candidates(scores: Array, n: int) -> Candidates:
    """Find and sort each row's top n, with all that ties for one of those places. A few more may come too."""
    rows, columns = cells_near_the_top(scores, n)
    rounded = round_for_ties(scores[rows, columns])
    order = np.lexsort((columns, -rounded, rows))  # by row, then by falling score, and then by column
    return Candidates(rows=rows[order], columns=columns[order], scores=rounded[order])


def threshold_of_top(scores: Array, n: int) -> Array:
    """Give a column with a value just under each row's nth best score. It is always above minus infinity."""
    if np.isnan(scores).any():
        raise ValueError("The model's scores contain NaN.")
    place = max(scores.shape[1] - n, 0)  # of the nth best, in rising order
    nth_best = np.partition(scores, place, axis=1)[:, [place]]
    just_under = nth_best - 10.0**-TIE_DECIMALS
    return np.maximum(just_under, np.finfo(float).min)


def cells_near_the_top(scores: Array, n: int) -> tuple[Array, Array]:
    """Give the rows and columns of a few cells, among which is each row's top n.

    With many items there is a short cut. Deal the columns into groups, like cards, and take each group's best
    score. At least n scores reach the nth best of those, so a group whose best is lower need not be opened.
    """
    n_rows, n_columns = scores.shape
    n_groups = GROUPS_PER_PLACE * n
    group_size = n_columns // n_groups
    if group_size < 2:
        rows, columns = np.nonzero(scores >= threshold_of_top(scores, n))
        return rows, columns

    # Column c goes to the group c % n_groups. Each of the few columns that are left over stands alone.
    n_dealt = group_size * n_groups
    dealt = scores[:, :n_dealt].reshape(n_rows, group_size, n_groups)
    left_over = scores[:, n_dealt:]
    best_of_group = dealt.max(axis=1)
    threshold = threshold_of_top(np.hstack([best_of_group, left_over]), n)

    # Open the groups that reach the threshold, and keep their members that reach it.
    row_of_opened, group_of_opened = np.nonzero(best_of_group >= threshold)
    members = dealt[row_of_opened, :, group_of_opened]
    opened, place_in_group = np.nonzero(members >= threshold[row_of_opened])
    dealt_rows = row_of_opened[opened]
    dealt_columns = place_in_group * n_groups + group_of_opened[opened]

    left_rows, left_columns = np.nonzero(left_over >= threshold)
    rows = np.concatenate([dealt_rows, left_rows])
    columns = np.concatenate([dealt_columns, n_dealt + left_columns])
    return rows, columns


def start_of_own_row(rows: Array) -> Array:
    """For each entry of a sorted array of row numbers, find the place of the first entry of the same row."""
    return np.searchsorted(rows, rows)


def best_of_each_row(scores: Array, n: int) -> tuple[Array, Array, Array]:
    """Give the row, the rank and the column of each row's n best finite scores. The earlier column wins a tie."""
    top = top_candidates(scores, n)
    ranks = np.arange(len(top.rows)) - start_of_own_row(top.rows) + 1
    is_listed = ranks <= n
    return top.rows[is_listed], ranks[is_listed], top.columns[is_listed]


class TopLists:
    """The top 20 of each row of scores, with all the items that tie for one of those places.

    Each array has an entry for each such item. Every measure is a mean over the orders of tied items.
    """

    def __init__(self, scores: Array) -> None:
        self.n_lists = len(scores)
        top = top_candidates(scores, RECALL_AT)
        self.rows = top.rows
        self.columns = top.columns

        # A tie is a run of equal scores in one list. An item with no equal is a tie of one.
        starts_a_list = np.diff(self.rows, prepend=-1) != 0
        has_a_new_score = top.scores != np.roll(top.scores, 1)
        starts_a_tie = starts_a_list | has_a_new_score
        tie_number = np.cumsum(starts_a_tie) - 1

        start_of_its_tie = np.flatnonzero(starts_a_tie)[tie_number]
        self.n_ahead = start_of_its_tie - start_of_own_row(self.rows)  # the items that score higher
        self.n_tied = np.bincount(tie_number)[tie_number]  # those that score the same, with the item itself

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
        """Add up a value for each item, within each list."""
        return np.bincount(self.rows, weights=values, minlength=self.n_lists)


def worth_of_first_places(worth_of_places: Array, counts: Array) -> Array:
    """For each count, add up the worth of that many places from the top. Later places are worth nothing."""
    running_total = np.r_[0, np.cumsum(worth_of_places)]
    return running_total[np.minimum(counts, len(worth_of_places))]


def list_quality(scores: Array, hidden: csr_array) -> Array:
    """Give two columns, nDCG@10 and recall@20, as ``ndcg_at`` and ``precision_recall_at`` would for each row."""
    return np.column_stack(TopLists(scores).quality(hidden))
