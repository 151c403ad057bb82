"""PEBL: grow a set of negatives until an SVM finds no more. Paper 2, section 3.1."""

import numpy as np
from sklearn.svm import SVC

from pu_lib._common import Array, Matrix, dense
from pu_lib.learners.base import PUClassifier, presence
from pu_lib.learners.support.degenerate import Health, check_presence


def first_negatives(X: Matrix, s: Array) -> Array:
    """The unlabeled rows with the fewest (ideally none) of the features that mark positives."""
    present = presence(X)
    marks_positives = (present.T @ s) * (~s).sum() > (present.T @ ~s) * s.sum()
    marks = present @ marks_positives
    return ~s & (marks == marks[~s].min())


class PEBL(PUClassifier):
    """Positive Example Based Learning, with an RBF SVM.

    A feature counts as present where it is above 0.

    Parameters
    ----------
    C : float above 0
        The SVM's cost of an error. Paper 2 gives neither this nor the next, so the defaults are scikit-learn's.
    class_weight : "balanced", optional
        Makes the positives count as much as all the negatives. Without it they are soon outnumbered.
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
    >>> from pu_lib import PEBL
    >>> X = [[1, 0], [1, 0], [1, 0], [0, 1], [0, 1]]
    >>> PEBL().fit(X, [1, 1, 0, 0, 0]).predict(X)
    array([1, 1, 1, 0, 0])
    """

    _health = Health(
        "Its first negatives may be poor. On continuous features, use RankAndRelabel.", least_recall=0.5
    )

    def __init__(self, *, C: float = 1.0, class_weight: str | None = None, pos_label: object = None) -> None:
        self.C = C
        self.class_weight = class_weight
        self.pos_label = pos_label

    def learn(self, X: Matrix, s: Array) -> None:
        negatives, moved = np.zeros_like(s), first_negatives(X, s)
        while moved.any():
            negatives |= moved
            self.svm_ = SVC(kernel="rbf", C=self.C, class_weight=self.class_weight).fit(
                X[s | negatives], s[s | negatives]
            )
            moved = ~s & ~negatives
            if moved.any():
                moved[moved] = ~self.svm_.predict(X[moved])
        self.reliable_negatives_ = negatives
        self._fitted_on_dense = isinstance(X, np.ndarray)
        check_presence(self, X)

    def score_rows(self, X: Matrix) -> Array:
        # An SVC that was fitted on dense rows refuses sparse ones.
        return self.svm_.decision_function(dense(X) if self._fitted_on_dense else X)
