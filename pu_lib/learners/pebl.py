"""PEBL: grow a set of negatives until an SVM finds no more. Paper 2, section 3.1."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.svm import SVC

from pu_lib._common import Array, Matrix
from pu_lib.learners.base import PUClassifier, presence
from pu_lib.learners.degenerate import check_answers, check_presence


def first_negatives(X: Matrix, s: Array) -> Array:
    """The unlabeled rows with the fewest (ideally none) of the features that mark positives."""
    present = presence(X)
    marks_positives = (present.T @ s) * (~s).sum() > (present.T @ ~s) * s.sum()
    marks = present @ marks_positives
    return ~s & (marks == marks[~s].min())


class PEBL(PUClassifier):
    """Positive Example Based Learning, with an RBF SVM.

    A feature counts as present where it is above 0. The SVM has scikit-learn's defaults (ours).

    Parameters
    ----------
    pos_label : optional
        The label of positives, if it is not 1 or True. It must sort after the other.

    Attributes
    ----------
    reliable_negatives_ : Boolean array of shape (n_rows,)
        Flags the training rows that ended as negatives.

    References
    ----------
    H. Yu, J. Han and K. C.-C. Chang, "PEBL: Web page classification without negative examples", 2004.

    Examples
    --------
    >>> X = [[1, 0], [1, 0], [1, 0], [0, 1], [0, 1]]
    >>> PEBL().fit(X, [1, 1, 0, 0, 0]).predict(X)
    array([1, 1, 1, 0, 0])
    """

    def __init__(self, *, pos_label: object = None) -> None:
        self.pos_label = pos_label

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        """Alternate between fitting the SVM and moving the rows that it rejects to the negatives.

        Parameters
        ----------
        X : array, DataFrame or sparse matrix of shape (n_rows, n_features)
            The training rows.
        y : array of shape (n_rows,)
            1 or ``pos_label`` for a labelled positive, and one other label for an unlabeled row.

        Returns
        -------
        self
            The fitted learner.
        """
        X, s = self.read_training(X, y)
        negatives, moved = np.zeros_like(s), first_negatives(X, s)
        while moved.any():
            negatives |= moved
            self.svm_ = SVC(kernel="rbf").fit(X[s | negatives], s[s | negatives])
            moved = ~s & ~negatives & ~self.svm_.predict(X)
        self.reliable_negatives_ = negatives
        self._fitted_on_dense = isinstance(X, np.ndarray)
        advice = "Its first negatives may be too few or too many. On continuous features, use RankAndRelabel."
        check_presence(self, X)
        check_answers(self, self.svm_.decision_function, X, s, advice, least_recall=0.5)
        return self

    def decision_function(self, X: Matrix) -> Array:
        X = self.read_rows(X)
        # An SVC that was fitted on dense rows refuses sparse ones.
        dense_needed = self._fitted_on_dense and not isinstance(X, np.ndarray)
        return self.svm_.decision_function(X.toarray() if dense_needed else X)
