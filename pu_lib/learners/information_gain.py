"""How much a yes-or-no feature tells about the label."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_X_y

from pu_lib._common import Array, Matrix, round_for_ties
from pu_lib.learners.base import as_rows, presence
from pu_lib.learners.support.text_columns import naming_text_columns


def total_entropy(positives: Array | float, others: Array | float) -> Array:
    """Return the entropy of a group's labels in bits, times the size of the group."""

    def n_log_n(n: Array | float) -> Array:
        return n * np.log2(np.maximum(n, 1))  # 0·log 0 counts as 0

    # With n = p + o rows: n·H = -p·log(p / n) - o·log(o / n) = n·log n - p·log p - o·log o
    return n_log_n(positives + others) - n_log_n(positives) - n_log_n(others)


def gain_from_counts(in_positives: Array, in_others: Array, n_positives: float, n_others: float) -> Array:
    """Return each feature's information gain, given how many rows of each class have each feature."""
    # The gain is the entropy of all rows, less that which is left once they are split by the feature.
    before = total_entropy(n_positives, n_others)
    with_feature = total_entropy(in_positives, in_others)
    without_feature = total_entropy(n_positives - in_positives, n_others - in_others)
    gain = (before - with_feature - without_feature) / (n_positives + n_others)
    return round_for_ties(np.maximum(gain, 0))


def information_gain(X: Matrix, s: ArrayLike) -> Array:
    """Measure how many bits each column tells about s. This is a score function for ``SelectKBest``.

    Parameters
    ----------
    X : array or sparse matrix of shape (n_rows, n_features)
        A feature is present where it is above 0.
    s : array of shape (n_rows,)
        Any two labels.

    Returns
    -------
    array of shape (n_features,)
        Rounded to 12 decimals, so that equal gains tie.

    References
    ----------
    P. Thakkar and K. Kotecha, "Personalized resource recommendations using learning from positive
    and unlabeled examples", which selects features by it.

    Examples
    --------
    >>> from pu_lib import information_gain
    >>> information_gain([[1, 1], [1, 0], [0, 1], [0, 0]], [1, 1, 0, 0])
    array([1., 0.])
    """
    with naming_text_columns(X):
        X, labels = check_X_y(X, s, accept_sparse="csr", dtype=float)
    # The gain is the same whichever class is called positive, so take that of the first row.
    in_first_class = labels == labels[0]
    in_other_class = ~in_first_class
    if len(np.unique(labels[in_other_class])) > 1:
        raise ValueError("Only binary classification is supported. s holds more than two labels.")
    present = presence(as_rows(X))
    counts_in_first = present.T @ in_first_class
    counts_in_other = present.T @ in_other_class
    return gain_from_counts(counts_in_first, counts_in_other, in_first_class.sum(), in_other_class.sum())
