"""Two plain baselines: the most liked items, and the items of a user's nearest neighbours."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, vstack

from pu_lib._common import Array, check_count
from pu_lib.datasets.interactions import Interactions
from pu_lib.learners.neighbour_cf import neighbour_weights
from pu_lib.recommenders.base import Recommender
from pu_lib.recommenders.gram import blocks
from pu_lib.recommenders.half_life import recent_like_counts
from pu_lib.recommenders.settings import HALF_LIFE, NEIGHBOURS_AXES
from pu_lib.recommenders.side_information import check_power

OVERLAPS_PER_BATCH = 500_000  # it changes speed and memory, and no result
FEW_NEIGHBOURS = 0.02  # as a share of all users; this too changes only the speed
NEARLY_A_TIE = 1e-8  # far more than the rounding that decides a tie


def popularity(data: Interactions, half_life: float | None) -> Array:
    """Count each item's likes. With a half-life in days, a like counts 2^(-age / half-life)."""
    if half_life is None:
        return data.matrix.sum(axis=0)
    return recent_like_counts(data, half_life)


def rarity(data: Interactions, popularity_scaling: float) -> Array:
    """Give the factor by which each item's score is multiplied: 1 / (its like count) ** popularity_scaling."""
    check_power("popularity_scaling", popularity_scaling)
    like_counts = np.maximum(data.matrix.sum(axis=0), 1)
    return like_counts**-popularity_scaling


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

    _search_axes = HALF_LIFE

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

    _search_axes = NEIGHBOURS_AXES

    def __init__(self, n_neighbors: int = 30, *, popularity_scaling: float = 0.0) -> None:
        self.n_neighbors = n_neighbors
        self.popularity_scaling = popularity_scaling

    def learn(self, data: Interactions) -> None:
        check_count("n_neighbors", self.n_neighbors)
        self.X_ = data.matrix.T.tocsr()  # items x users
        self.sizes_ = data.matrix.sum(axis=1)  # each user's number of likes
        self.scale_ = rarity(data, self.popularity_scaling)

    def score_new(self, liked: csr_array) -> Array:
        return self._score(csr_array(liked), own_rows=None)

    def score_known(self, rows: Array) -> Array:
        rows = np.atleast_1d(rows)
        return self._score(self.interactions_.matrix[rows], own_rows=rows)

    def _score(self, liked: csr_array, own_rows: Array | None) -> Array:
        """Score each item by the summed similarity of the neighbours who like it. No user is their own neighbour."""
        n_likes = liked.sum(axis=1)
        batch_size = max(OVERLAPS_PER_BATCH // len(self.sizes_), 1)
        parts = []
        for batch in blocks(liked.shape[0], batch_size):
            overlaps = (liked[batch] @ self.X_).toarray()  # the likes shared with each fitted user
            if own_rows is not None:
                overlaps[np.arange(len(overlaps)), own_rows[batch]] = 0
            parts.append(self._weights_of_neighbours(overlaps, n_likes[batch]))
        weights = vstack(parts, format="csr")

        # Both ways give the same sums. Skipping the weights of 0 pays only if nearly all of them are 0.
        if self.n_neighbors < FEW_NEIGHBOURS * len(self.sizes_):
            scores = (weights @ self.interactions_.matrix).toarray()
        else:
            scores = (self.X_ @ weights.T.toarray(order="C")).T
        if self.popularity_scaling:
            scores *= self.scale_
        scores[scores <= 0] = -np.inf
        return scores

    def _weights_of_neighbours(self, overlaps: Array, n_likes: Array) -> csr_array:
        """Give a row for each user, with the cosine of each of their neighbours and 0 for everybody else."""
        # cosine = overlap / sqrt(their likes · my likes). My number of likes changes no order, so we first make
        # a short list without it. That list holds all who tie, or nearly tie, with the last neighbour.
        closeness = overlaps / np.sqrt(np.maximum(self.sizes_, 1))
        k = min(self.n_neighbors, len(self.sizes_))
        kth_best = np.partition(closeness, -k, axis=1)[:, [-k]]
        least = np.maximum(kth_best - NEARLY_A_TIE, NEARLY_A_TIE)
        weights = csr_array(closeness >= least, dtype=float)

        # Choose the neighbours from the short list, exactly as the classifier does.
        for user, (start, end) in enumerate(pairwise(weights.indptr)):
            short_list = weights.indices[start:end]
            if len(short_list):
                shared = overlaps[user, short_list]
                sizes = self.sizes_[short_list]
                weights.data[start:end] = neighbour_weights(shared, sizes, n_likes[user], k)
        return weights

    def _added_attributes(self) -> dict[str, object]:
        return super()._added_attributes() | {"scale_": 1.0}
