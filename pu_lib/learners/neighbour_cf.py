"""User-based collaborative filtering: paper 1, section III."""

import numpy as np

from pu_lib._common import Array, Matrix, best_columns, check_count, round_for_ties
from pu_lib.learners.base import PUClassifier
from pu_lib.learners.support.degenerate import Health


def neighbour_weights(overlap: Array, column_sizes: Array, n_positives: float, k: int) -> Array:
    """Return the cosine of s with each of the k nearest columns, and 0 for the other columns.

    ``overlap`` is each column's dot product with s, and ``column_sizes`` its dot product with itself.
    """
    # cosine = s·x / (|s|·|x|), and an empty column gets 0.
    lengths = np.sqrt(column_sizes * n_positives)
    cosine = round_for_ties(overlap / np.where(lengths > 0, lengths, 1))
    nearest = best_columns(cosine, k)
    weights = np.zeros(len(cosine))
    weights[nearest] = cosine[nearest]
    return weights


class NeighbourCF(PUClassifier):
    """Score an item by the summed similarity of the nearest users who have it.

    A row of X is an item, a column is another user, and y is the active user's own column.

    Parameters
    ----------
    n_neighbors : int
        How many of the most similar columns count; 30 is the paper's for Delicious. Among tied columns
        the later wins.
    pos_label : optional
        The label of positives, if it is not 1 or True. It must sort after the other.

    Attributes
    ----------
    weights_ : array of shape (n_features,)
        The cosine similarity of each neighbour, and 0 for other columns.

    References
    ----------
    P. Thakkar and K. Kotecha, "Personalized resource recommendations using learning from positive
    and unlabeled examples", section III.

    Examples
    --------
    >>> from pu_lib import NeighbourCF
    >>> X = [[1, 0], [1, 0], [0, 1]]
    >>> NeighbourCF(n_neighbors=1).fit(X, [1, 1, 0]).decision_function([[1, 0], [0, 1]])
    array([1., 0.])
    """

    _health = Health("It is meant for a 0/1 table. On others, use RankAndRelabel.", ranks_flags=True)

    def __init__(self, n_neighbors: int = 30, *, pos_label: object = None) -> None:
        self.n_neighbors = n_neighbors
        self.pos_label = pos_label

    def learn(self, X: Matrix, s: Array) -> None:
        check_count("n_neighbors", self.n_neighbors)
        overlap = X.T @ s
        column_sizes = (X * X).sum(axis=0)
        self.weights_ = neighbour_weights(overlap, column_sizes, s.sum(), self.n_neighbors)

    def score_rows(self, X: Matrix) -> Array:
        return X @ self.weights_
