"""PEBL: grow a set of negatives until an SVM finds no more. Paper 2, section 3.1."""

import numpy as np
from sklearn.svm import SVC

from pu_lib._common import Array, Matrix, dense
from pu_lib.learners.base import PUClassifier, presence
from pu_lib.learners.support.degenerate import Health, check_presence


def first_negatives(X: Matrix, s: Array) -> Array:
    """Flag the unlabeled rows with the fewest positive features, which ideally is none.

    A positive feature is one that is present in a greater share of the labelled rows than of the unlabeled.
    """
    present = presence(X)
    in_labelled = present.T @ s
    in_unlabeled = present.T @ ~s
    # The two shares are compared with their denominators multiplied out, so that equal shares tie exactly.
    is_positive_feature = in_labelled * (~s).sum() > in_unlabeled * s.sum()
    n_positive_features = present @ is_positive_feature
    fewest = n_positive_features[~s].min()
    return ~s & (n_positive_features == fewest)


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
        negatives = np.zeros_like(s)
        new_negatives = first_negatives(X, s)
        while new_negatives.any():
            # Fit an SVM to the positives against all the negatives so far.
            negatives |= new_negatives
            decided = s | negatives
            self.svm_ = SVC(kernel="rbf", C=self.C, class_weight=self.class_weight)
            self.svm_.fit(X[decided], s[decided])

            # The undecided rows that it calls negative join the negatives in the next round.
            undecided = ~decided
            new_negatives = np.zeros_like(s)
            if undecided.any():
                new_negatives[undecided] = ~self.svm_.predict(X[undecided])
        self.reliable_negatives_ = negatives
        self._fitted_on_dense = isinstance(X, np.ndarray)
        check_presence(self, X)

    def score_rows(self, X: Matrix) -> Array:
        # An SVC that was fitted on dense rows refuses sparse ones.
        return self.svm_.decision_function(dense(X) if self._fitted_on_dense else X)
