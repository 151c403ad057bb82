"""Two plain baselines: the most liked items, and the items of a user's nearest neighbours."""

import numpy as np
from scipy.sparse import csr_array

from pu_lib._common import Array, check_count
from pu_lib.datasets.interactions import Interactions
from pu_lib.learners.neighbour_cf import neighbour_weights
from pu_lib.recommenders.base import Recommender


class Popularity(Recommender):
    """The same list for everyone: items by their number of users.

    Examples
    --------
    >>> data = Interactions([[1, 0, 0], [1, 0, 1]], ["u1", "u2"], ["jazz", "punk", "soul"])
    >>> Popularity().fit(data).recommend("u1", n=1)["item"].tolist()
    ['soul']
    """

    def learn(self, data: Interactions) -> None:
        self.like_counts_ = data.matrix.sum(axis=0)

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
