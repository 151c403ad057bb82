"""Bagging for PU data: many classifiers, each of the positives against a few of the unlabeled rows."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import _safe_indexing as take_rows
from sklearn.utils import check_random_state

from pu_lib._common import Array, Matrix, Seed, check_count
from pu_lib.learners.base import seeded_clone
from pu_lib.learners.default_classifiers import default_for_bagging
from pu_lib.learners.degenerate import check_answers
from pu_lib.learners.wrapper import Wrapper, fit_to_flags, signed_scores


class BaggingPU(Wrapper):
    """Average classifiers of all labelled positives against samples of as many unlabeled rows.

    Each sample holds other hidden positives, so their harm averages out. It needs no prior, and says
    yes wherever positives are denser than unlabeled rows: too often, if positives are rare.

    Parameters
    ----------
    estimator : classifier, regressor or pipeline, optional
        By default an RBF SVM on the columns' ranks or, past 1,000 labelled rows, boosted trees
        (logistic regression on a wide table).
    n_estimators : int
        The number of samples. They are drawn with replacement.
    random_state : int, optional
        Seeds the samples, and every unseeded part of ``estimator``.
    pos_label : optional
        The label of positives, if it is not 1 or True. It must sort after the other.

    Attributes
    ----------
    estimators_ : list of classifiers
        One for each sample.

    References
    ----------
    F. Mordelet and J.-P. Vert, "A bagging SVM to learn from positive and unlabeled examples", 2014.

    Examples
    --------
    >>> X, s = [[5]] * 30 + [[0]] * 70, [1] * 10 + [0] * 90
    >>> BaggingPU(random_state=0).fit(X, s).predict([[5], [0]])
    array([1, 0])
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 30,
        random_state: Seed = None,
        pos_label: object = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.random_state = random_state
        self.pos_label = pos_label

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        """Fit a copy of the estimator to each sample.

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
        check_count("n_estimators", self.n_estimators)
        X, s = self.read_training(X, y)
        P, U, random = np.flatnonzero(s), np.flatnonzero(~s), check_random_state(self.random_state)
        estimator = default_for_bagging(X, 2 * len(P)) if self.estimator is None else self.estimator
        samples = [np.r_[P, random.choice(U, len(P))] for _ in range(self.n_estimators)]
        self.estimators_ = [
            fit_to_flags(seeded_clone(estimator, random), take_rows(X, rows), s[rows]) for rows in samples
        ]
        check_answers(self, self._score, X, s, "Try another estimator, or other features.")
        return self

    def decision_function(self, X: Matrix) -> Array:
        return self._score(self.read_rows(X))

    def _score(self, X: Matrix) -> Array:
        total = sum(signed_scores(estimator, X) for estimator in self.estimators_)
        return np.divide(total, len(self.estimators_))
