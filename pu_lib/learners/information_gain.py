"""How much a yes-or-no feature tells about the label."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_X_y

from pu_lib._common import Array, Matrix, round_for_ties
from pu_lib.learners.base import as_rows, presence
from pu_lib.learners.support.text_columns import naming_text_columns


def total_entropy(positives: Array | float, others: Array | float) -> Array:
    """The entropy of a group's labels in bits, times the size of the group."""

    def n_log_n(n: Array | float) -> Array:
        return n * np.log2(np.maximum(n, 1))

    return n_log_n(positives + others) - n_log_n(positives) - n_log_n(others)


def gain_from_counts(in_positives: Array, in_others: Array, n_positives: float, n_others: float) -> Array:
    """Information gain, given how many rows of each class have each feature."""
    before = total_entropy(n_positives, n_others)
    with_feature = total_entropy(in_positives, in_others)
    without_feature = total_entropy(n_positives - in_positives, n_others - in_others)
    gain = (before - with_feature - without_feature) / (n_positives + n_others)
    return round_for_ties(np.maximum(gain, 0))


def information_gain(X: Matrix, s: ArrayLike) -> Array:
    """The bits that each column tells about s: a score function for ``SelectKBest``.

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
    first = labels == labels[0]
    if len(np.unique(labels[~first])) > 1:
        raise ValueError("Only binary classification is supported. s holds more than two labels.")
    present = presence(as_rows(X))
    return gain_from_counts(present.T @ first, present.T @ ~first, first.sum(), (~first).sum())
