"""What every recommender shares: ids in, batches of scores in between, ranked lists out."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from pu_lib._common import TIE_DECIMALS, Array, check_count, progress, round_for_ties
from pu_lib.datasets.interactions import Interactions, positions

SCORES_PER_BATCH = 1_200_000


def best_of_each_row(scores: Array, n: int) -> tuple[Array, Array, Array]:
    """(row, rank, column) of each row's n best finite scores. The earlier column wins a tie."""
    cut = max(scores.shape[1] - n, 0)
    nth_best = np.partition(scores, cut, axis=1)[:, [cut]]
    contenders = scores >= np.maximum(nth_best - 10.0**-TIE_DECIMALS, np.finfo(float).min)
    rows, columns = np.divmod(np.flatnonzero(contenders), scores.shape[1])
    order = np.lexsort((-round_for_ties(scores[rows, columns]), rows))
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows) + 1
    listed = ranks <= n
    return rows[listed], ranks[listed], columns[order][listed]


class Recommender(BaseEstimator):
    """A subclass supplies ``_fit`` and ``_score_new``, and ``_score_known`` if known users differ."""

    def _fit(self, data: Interactions) -> None:
        raise NotImplementedError

    def _score_new(self, liked: csr_array) -> Array:
        """Scores for users who were not fitted, given as 0/1 rows over the fitted items."""
        raise NotImplementedError

    def _score_known(self, rows: Array) -> Array:
        return self._score_new(self.interactions_.matrix[rows])

    def fit(self, interactions: Interactions) -> Self:
        """Learn from all users at once."""
        if not isinstance(interactions, Interactions):
            raise TypeError(
                f"fit needs Interactions, not {type(interactions).__name__}. See Interactions.from_frame."
            )
        if interactions.matrix.nnz == 0:
            raise ValueError("The interactions are empty: no user has an item.")
        self._fit(interactions)
        self.interactions_ = interactions
        return self

    def scores(self, users: Any = None) -> Array:
        """An array of users x items, over all items in the order of ``Interactions.items``."""
        rows = self._rows_of(users)
        scores = np.empty((len(rows), len(self.interactions_.items)))
        for batch in self._batches(len(rows)):
            scores[batch] = self._score_known(rows[batch])
        return scores

    def recommend(self, users: Any = None, n: int = 10, exclude: Any = ()) -> pd.DataFrame:
        """Each user's n best items, as a table of ``user``, ``rank``, ``item`` and ``score``.

        ``users`` is one id, several, or None for everyone. Items that the user has, and those in
        ``exclude``, are never listed, so a list may be shorter than n.
        """
        check_count("n", n)
        rows = self._rows_of(users)
        excluded = positions(self.interactions_.items, exclude, "item")
        lists = [(rows[:0], rows[:0], rows[:0], np.empty(0))]
        for batch, scores in self._unseen_scores(rows):
            scores[:, excluded] = -np.inf
            row, rank, column = best_of_each_row(scores, n)
            lists.append((batch[row], rank, column, scores[row, column]))
        row, rank, column, score = (np.concatenate(part) for part in zip(*lists, strict=True))
        data = self.interactions_
        return pd.DataFrame(
            {"user": data.users[row], "rank": rank, "item": data.items[column], "score": score}
        )

    def _unseen_scores(self, rows: Array) -> Iterator[tuple[Array, Array]]:
        """Batches of (rows, their scores), with minus infinity on what each user already has."""
        for batch in self._batches(len(rows)):
            scores = np.ascontiguousarray(self._score_known(rows[batch]))
            scores[self.interactions_.matrix[rows[batch]].nonzero()] = -np.inf
            yield rows[batch], scores

    def _rows_of(self, users: Any) -> Array:
        check_is_fitted(self, "interactions_")
        known = self.interactions_.users
        return np.arange(len(known)) if users is None else positions(known, users, "user")

    def _batches(self, n_rows: int) -> Iterator[slice]:
        size = max(1, SCORES_PER_BATCH // max(self.interactions_.matrix.shape[1], 1000))
        return (slice(start, start + size) for start in progress(range(0, n_rows, size), "scoring users"))
