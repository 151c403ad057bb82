"""Find reliable negatives, then learn from them: paper 1, Algorithms 1 and 2."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.naive_bayes import BernoulliNB

from pu_lib._common import Array, Matrix, Seed, round_for_ties
from pu_lib.learners.base import PUClassifier, seeded_clone


def reliable_from_log_odds(log_odds: Array, unlabeled: Array) -> Array:
    """P(1|row) is below 0.5 exactly where the log-odds are below 0."""
    reliable = unlabeled & (round_for_ties(log_odds) < 0)
    if not reliable.any():
        warnings.warn("Naive Bayes found no reliable negative, so all unlabeled rows serve.", stacklevel=2)
        return unlabeled
    return reliable


def find_reliable_negatives(X: Matrix, s: Array) -> Array:
    """Algorithm 1: flag the unlabeled rows that naive Bayes, fitted on P against U, calls negative."""
    log_joint = BernoulliNB(alpha=1).fit(X, s).predict_joint_log_proba(X)
    return reliable_from_log_odds(log_joint[:, 1] - log_joint[:, 0], ~s)


class TwoStep(PUClassifier):
    """Fit any model on the positives against the reliable negatives that naive Bayes finds.

    Parameters
    ----------
    estimator : classifier, regressor or pipeline
        The second step. A copy is fitted, on targets 1 and 0 for a classifier and +1 and -1 for a
        regressor. Put feature selection inside it.
    random_state : int, optional
        Seeds every part of ``estimator`` that has no seed of its own.
    pos_label : optional
        The label of positives, if it is not 1 or True.

    Attributes
    ----------
    reliable_negatives_ : Boolean array of shape (n_rows,)
        Flags the training rows that served as negatives.
    estimator_ : the fitted second step

    References
    ----------
    P. Thakkar and K. Kotecha, "Personalized resource recommendations using learning from positive
    and unlabeled examples", section V.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> X = [[1, 0], [1, 0], [1, 0], [0, 1], [0, 1]]
    >>> TwoStep(DecisionTreeRegressor()).fit(X, [1, 1, 0, 0, 0]).reliable_negatives_
    array([False, False, False,  True,  True])
    """

    def __init__(self, estimator: Any, random_state: Seed = None, *, pos_label: object = None) -> None:
        self.estimator = estimator
        self.random_state = random_state
        self.pos_label = pos_label

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        """Run both steps on the training rows."""
        X, s = self._read_training(X, y)
        self.reliable_negatives_ = find_reliable_negatives(X, s)
        kept = s | self.reliable_negatives_
        targets = s.astype(int) if is_classifier(self.estimator) else np.where(s, 1.0, -1.0)
        self.estimator_ = seeded_clone(self.estimator, self.random_state).fit(X[kept], targets[kept])
        return self

    def decision_function(self, X: Matrix) -> Array:
        X = self._read_rows(X)
        if hasattr(self.estimator_, "decision_function"):
            return self.estimator_.decision_function(X)
        if hasattr(self.estimator_, "predict_proba"):
            return self.estimator_.predict_proba(X)[:, 1] - 0.5
        return self.estimator_.predict(X) - (0.5 if is_classifier(self.estimator_) else 0)
