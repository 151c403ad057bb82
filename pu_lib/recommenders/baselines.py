"""Two plain baselines: the most liked items, and the items of a user's nearest neighbours."""

from itertools import pairwise
from math import ceil

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.sparse import csr_array

from pu_lib._common import Array, check_count, check_positive
from pu_lib.datasets.interactions import Interactions, are_moments, check_times, first_rows
from pu_lib.learners.neighbour_cf import neighbour_weights
from pu_lib.recommenders.base import Recommender
from pu_lib.recommenders.gram import blocks
from pu_lib.recommenders.side_information import check_power

OVERLAPS_PER_BATCH = 500_000  # it changes speed and memory, and no result
NEARLY_A_TIE = 1e-8  # far more than the rounding that decides a tie
DAY = 24 * 3600
# All ours. Strays are among this share of the latest rows. They follow a gap of over FAR_DAYS, which is also over
# FAR_TIMES the longest usual gap. They come from at most this many users, and at most this share of all users.
FEW_ROWS = 0.05
FAR_DAYS = 30
FAR_TIMES = 3
FEW_USERS = 5
FEW_OF_ALL_USERS = 0.05
FAINT = 1e-6  # smaller counts would round to a tie, so they are spread out evenly under it, in their order


def present_day(days: Array, users: Array) -> float:
    """Find the latest day that is not a stray, such as a mistyped year.

    Strays lie far after the other rows, and come from very few users. If many users return after a long
    gap, the gap was a real pause, such as a holiday.
    """
    order = np.argsort(days)
    days, users = days[order], users[order]

    # Find the long gaps among the latest rows. The earliest rows may be strays too, so their gaps are not usual.
    gaps = np.diff(days)
    n_few = int(FEW_ROWS * len(days))
    first_late_gap = len(gaps) - n_few
    longest_usual_gap = gaps[n_few:first_late_gap].max(initial=0)
    is_long = gaps[first_late_gap:] > max(FAR_DAYS, FAR_TIMES * longest_usual_gap)
    rows_after_a_gap = first_late_gap + np.flatnonzero(is_long) + 1

    # Those gaps cut the rows into stretches. Going back from the last, skip each that has very few users.
    very_few = min(FEW_USERS, ceil(FEW_OF_ALL_USERS * len(np.unique(users))))
    end = len(days)
    for start in reversed(rows_after_a_gap):
        if len(np.unique(users[start:end])) > very_few:
            break
        end = start
    return float(days[end - 1])


def ages_in_days(rows: pd.DataFrame) -> Array:
    """Give the age of each row of a log. A stray from the future has the age 0."""
    times = rows["time"]
    if not are_moments(times):
        raise ValueError(
            f"half_life is in days, but times such as {times.iloc[0]} have no known unit: they are not seconds "
            'since 1970. Make them dates, as in pandas.to_datetime(times, unit="ms") or unit="D".'
        )
    seconds = times if is_numeric_dtype(times) else (times - times.iloc[0]).dt.total_seconds()
    days = seconds.to_numpy(float) / DAY
    user_numbers, _ = pd.factorize(rows["user"])
    return np.maximum(present_day(days, user_numbers) - days, 0)


def popularity(data: Interactions, half_life: float | None) -> Array:
    """Each item's likes. With a half-life, a like counts 2^(-age / half-life)."""
    if half_life is None:
        return data.matrix.sum(axis=0)
    check_positive("half_life", half_life)
    pairs = first_rows(check_times(data, "half_life"))
    items, halvings = data.items.get_indexer(pairs["item"]), ages_in_days(pairs) / half_life
    counted = pairs["like"].to_numpy() & pairs["user"].isin(data.users).to_numpy() & (items >= 0)
    log2_counts = np.full(len(data.items), -np.inf)
    np.logaddexp2.at(log2_counts, items[counted], -halvings[counted])

    counts = 2**log2_counts
    is_faint = (counts < FAINT) & (log2_counts > -np.inf)
    levels, level = np.unique(log2_counts[is_faint].round(9), return_inverse=True)
    counts[is_faint] = FAINT * (level + 1) / (len(levels) + 1)
    return counts


def rarity(data: Interactions, popularity_scaling: float) -> Array:
    """A factor for each item: 1 over its like count to this power."""
    check_power("popularity_scaling", popularity_scaling)
    return np.maximum(data.matrix.sum(axis=0), 1) ** -popularity_scaling


class Popularity(Recommender):
    """The same list for everyone: items by their number of likes.

    Parameters
    ----------
    half_life : float above 0, optional
        In days. A like of that age counts half, and one of twice that age a quarter. Age is counted back from
        the latest row. Rows of a very few users that lie far after the rest are taken for mistyped dates, and
        count as today's. It needs dates, or seconds since 1970.

    Examples
    --------
    >>> from pu_lib import Interactions, Popularity
    >>> data = Interactions([[1, 0, 0], [1, 0, 1]], ["u1", "u2"], ["jazz", "punk", "soul"])
    >>> Popularity().fit(data).recommend("u1", n=1)["item"].tolist()
    ['soul']
    """

    def __init__(self, *, half_life: float | None = None) -> None:
        self.half_life = half_life

    def learn(self, data: Interactions) -> None:
        self.like_counts_ = popularity(data, self.half_life)

    def score_new(self, liked: csr_array) -> Array:
        return np.tile(self.like_counts_, (liked.shape[0], 1))


class Neighbours(Recommender):
    """``NeighbourCF`` for every user. An item that no neighbour has is not listed.

    Each user is compared with every other, so the time to serve everybody grows with the square of the users.

    Parameters
    ----------
    n_neighbors : int
        How many of the most similar users count. Paper 1 takes 30 on Delicious.
    popularity_scaling : float from -1 to 1
        Each item's score is divided by its like count to this power, which favours rare items. It is ours.

    Examples
    --------
    >>> from pu_lib import Interactions, Neighbours
    >>> data = Interactions([[1, 0, 0], [1, 0, 1]], ["u1", "u2"], ["jazz", "punk", "soul"])
    >>> Neighbours().fit(data).recommend("u1", n=1)["item"].tolist()
    ['soul']
    """

    def __init__(self, n_neighbors: int = 30, *, popularity_scaling: float = 0.0) -> None:
        self.n_neighbors = n_neighbors
        self.popularity_scaling = popularity_scaling

    def learn(self, data: Interactions) -> None:
        check_count("n_neighbors", self.n_neighbors)
        self.X_, self.sizes_ = data.matrix.T.tocsr(), data.matrix.sum(axis=1)
        self.scale_ = rarity(data, self.popularity_scaling)

    def score_new(self, liked: csr_array) -> Array:
        return self._score(csr_array(liked), own_rows=None)

    def score_known(self, rows: Array) -> Array:
        rows = np.atleast_1d(rows)
        return self._score(self.interactions_.matrix[rows], own_rows=rows)

    def _score(self, liked: csr_array, own_rows: Array | None) -> Array:
        """Score each item by the summed similarity of the neighbours who like it. No user is their own neighbour."""
        likes, n_likes = self.interactions_.matrix, liked.sum(axis=1)
        scores = np.empty(liked.shape)
        for batch in blocks(len(scores), max(OVERLAPS_PER_BATCH // likes.shape[0], 1)):
            overlaps = (liked[batch] @ self.X_).toarray()
            if own_rows is not None:
                overlaps[np.arange(len(overlaps)), own_rows[batch]] = 0
            weights = self._weights_of_neighbours(overlaps, n_likes[batch])
            scores[batch] = (weights @ likes).toarray()
        if self.popularity_scaling:
            scores *= self.scale_
        scores[scores <= 0] = -np.inf
        return scores

    def _weights_of_neighbours(self, overlaps: Array, n_likes: Array) -> csr_array:
        """Give a row for each user, with the cosine of each of their neighbours and 0 for everybody else."""
        # cosine = overlap / sqrt(their likes · my likes). My own likes change no order, so a short list needs
        # only the rest. It holds all who tie, or nearly tie, with the last neighbour.
        closeness = overlaps / np.sqrt(np.maximum(self.sizes_, 1))
        k = min(self.n_neighbors, len(self.sizes_))
        kth_best = np.partition(closeness, -k, axis=1)[:, [-k]]
        least = np.maximum(kth_best - NEARLY_A_TIE, NEARLY_A_TIE)
        weights = csr_array(closeness >= least, dtype=float)

        for user, (start, end) in enumerate(pairwise(weights.indptr)):
            short_list = weights.indices[start:end]
            if len(short_list):
                shared, sizes = overlaps[user, short_list], self.sizes_[short_list]
                weights.data[start:end] = neighbour_weights(shared, sizes, n_likes[user], k)
        return weights

    def _added_attributes(self) -> dict[str, object]:
        return super()._added_attributes() | {"scale_": 1.0}
