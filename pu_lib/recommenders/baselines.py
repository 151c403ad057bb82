"""Two plain baselines: the most liked items, and the items of a user's nearest neighbours."""

import warnings

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.sparse import csr_array

from pu_lib._common import Array, check_count, check_positive
from pu_lib.datasets.interactions import Interactions, check_times
from pu_lib.datasets.log import pairs_matrix
from pu_lib.learners.neighbour_cf import neighbour_weights
from pu_lib.recommenders.base import Recommender

DAY = 24 * 3600
BELIEVABLE_SECONDS = 1e8, 4.2e9  # from 1973 to 2103


def ages_in_days(times: pd.Series) -> pd.Series:
    ages = times.max() - times
    if not is_numeric_dtype(times):
        return ages.dt.total_seconds() / DAY
    if not BELIEVABLE_SECONDS[0] < times.max() < BELIEVABLE_SECONDS[1]:
        warnings.warn(
            f"half_life takes times that are numbers for seconds since 1970, but the latest is {times.max()}. "
            "If they are in another unit, turn them into dates with pandas.to_datetime.",
            stacklevel=5,
        )
    return ages / DAY


def popularity(data: Interactions, half_life: float | None) -> Array:
    """Each item's likes. With a half-life, a like counts 2^(-age / half-life)."""
    if half_life is None:
        return data.matrix.sum(axis=0)
    check_positive("half_life", half_life)
    log = check_times(data, "half_life")
    worth = log["like"] * 2 ** (-ages_in_days(log["time"]) / half_life)
    return pairs_matrix(log, worth, data.users, data.items).sum(axis=0)


class Popularity(Recommender):
    """The same list for everyone: items by their number of likes.

    Parameters
    ----------
    half_life : float above 0, optional
        In days. A like of that age counts half, and one of twice that age a quarter. Age is counted back from
        the latest row. It needs data with times, and takes plain numbers for seconds since 1970.

    Examples
    --------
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

    Parameters
    ----------
    n_neighbors : int
        How many of the most similar users count. Paper 1 takes 30 on Delicious.

    Examples
    --------
    >>> data = Interactions([[1, 0, 0], [1, 0, 1]], ["u1", "u2"], ["jazz", "punk", "soul"])
    >>> Neighbours().fit(data).recommend("u1", n=1)["item"].tolist()
    ['soul']
    """

    def __init__(self, n_neighbors: int = 30) -> None:
        self.n_neighbors = n_neighbors

    def learn(self, data: Interactions) -> None:
        check_count("n_neighbors", self.n_neighbors)
        self.X_, self.sizes_ = data.matrix.T.tocsr(), data.matrix.sum(axis=1)

    def score_new(self, liked: csr_array) -> Array:
        return self._from_overlaps((liked @ self.X_).toarray(), liked.sum(axis=1))

    def score_known(self, rows: Array) -> Array:
        rows = np.atleast_1d(rows)
        overlaps = (self.interactions_.matrix[rows] @ self.X_).toarray()
        overlaps[np.arange(len(rows)), rows] = 0
        return self._from_overlaps(overlaps, self.sizes_[rows])

    def _from_overlaps(self, overlaps: Array, sizes: Array) -> Array:
        weights = [
            neighbour_weights(overlap, self.sizes_, size, self.n_neighbors)
            for overlap, size in zip(overlaps, sizes, strict=True)
        ]
        scores = (self.X_ @ np.column_stack(weights)).T
        return np.where(scores > 0, scores, -np.inf)
