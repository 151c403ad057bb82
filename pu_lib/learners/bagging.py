"""Bagging for PU data: many classifiers, each of the positives against a few of the unlabeled rows."""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import _safe_indexing as take_rows
from sklearn.utils import check_random_state

from pu_lib._common import Array, Matrix, Seed, check_count
from pu_lib.learners.base import seeded_clone
from pu_lib.learners.support.default_classifiers import default_for_bagging
from pu_lib.learners.support.degenerate import Health
from pu_lib.learners.support.wrapper import Wrapper, fit_to_flags, signed_scores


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
    >>> from pu_lib import BaggingPU
    >>> X, s = [[5]] * 30 + [[0]] * 70, [1] * 10 + [0] * 90
    >>> BaggingPU(random_state=0).fit(X, s).predict([[5], [0]])
    array([1, 0])
    """

    _health = Health("Try another estimator, or other features.")

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        *,
        n_estimators: int = 30,
        random_state: Seed = None,
        pos_label: object = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.random_state = random_state
        self.pos_label = pos_label

    def learn(self, X: Matrix, s: Array) -> None:
        check_count("n_estimators", self.n_estimators)
        positives = np.flatnonzero(s)
        unlabeled = np.flatnonzero(~s)
        random = check_random_state(self.random_state)
        estimator = self.estimator
        if estimator is None:
            estimator = default_for_bagging(X, n_rows=2 * len(positives))

        # Each sample holds as many unlabeled rows as there are labelled ones, drawn with replacement.
        samples = [random.choice(unlabeled, len(positives)) for _ in range(self.n_estimators)]
        self.estimators_ = []
        for sample in samples:
            rows = np.concatenate([positives, sample])
            member = seeded_clone(estimator, random)
            self.estimators_.append(fit_to_flags(member, take_rows(X, rows), s[rows]))

    def score_rows(self, X: Matrix) -> Array:
        # The mean of the members' scores. A running sum holds only one member's scores at a time.
        total = sum(signed_scores(member, X) for member in self.estimators_)
        return np.divide(total, len(self.estimators_))
