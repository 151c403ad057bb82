"""Elkan and Noto's weighting of unlabeled rows. Paper 2, section 3.2."""

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.utils import _safe_indexing as take_rows

from pu_lib._common import Array, Matrix, Seed, check_share
from pu_lib.learners.base import seeded_clone
from pu_lib.learners.support.degenerate import Health
from pu_lib.learners.support.folds import shuffled_folds
from pu_lib.learners.support.wrapper import (
    Wrapper,
    fit_to_flags,
    probabilities,
    require_probabilities_and_weights,
)


def default_estimator() -> LogisticRegression:
    """Return an unfitted logistic regression."""
    # A tight tolerance makes dense and sparse rows end at the same optimum.
    return LogisticRegression(solver="newton-cg", tol=1e-10, max_iter=200)


def held_out_label_probability(estimator: BaseEstimator, X: Matrix, s: Array, random_state: Seed) -> Array:
    """Return g(x) = P(s = 1 | x) for each row, from a model that did not see that row."""
    folds = shuffled_folds(X, s, random_state)
    chances = cross_val_predict(estimator, X, s.astype(int), cv=folds, method="predict_proba")
    return chances[:, 1]


def positive_weight(g: Array, c: float) -> Array:
    """Return the chance that an unlabeled row is a positive, from its chance g of a label."""
    # P(y = 1 | x, s = 0) = (1 - c) / c · g / (1 - g)
    hidden_per_labelled = (1 - c) / c
    chance_of_no_label = np.maximum(1 - g, 1e-12)
    weight = hidden_per_labelled * g / chance_of_no_label
    return np.clip(weight, 0, 1)


class ElkanNoto(Wrapper):
    """Count each unlabeled row as partly positive and partly negative, and refit.

    It assumes that every positive has the same chance c of being labelled (SCAR).

    Parameters
    ----------
    estimator : classifier or pipeline, optional
        It needs ``predict_proba`` and ``sample_weight``. It gets X as it came. Logistic regression by default.
    label_frequency : float in (0, 1], optional
        The chance c. By default it is the mean of P(s = 1 | x) over held-out labelled rows.
    random_state : int, optional
        Shuffles the folds that estimate c, and seeds every unseeded part of ``estimator``.
        Without it the folds are those of seed 0.
    pos_label : optional
        The label of positives, if it is not 1 or True. It must sort after the other.

    Attributes
    ----------
    label_frequency_ : float
        The c that was used.
    estimator_ : classifier
        The one after the weighted refit.

    References
    ----------
    C. Elkan and K. Noto, "Learning classifiers from only positive and unlabeled data", KDD 2008.

    Examples
    --------
    >>> from pu_lib import ElkanNoto
    >>> X, s = [[4], [4], [4], [4], [0], [0], [0], [0]], [1, 1, 0, 0, 0, 0, 0, 0]
    >>> ElkanNoto(label_frequency=0.5).fit(X, s).predict([[4], [0]])
    array([1, 0])
    """

    _health = Health("The classes may overlap too much, or label_frequency be wrong.")

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        label_frequency: float | None = None,
        random_state: Seed = None,
        *,
        pos_label: object = None,
    ) -> None:
        self.estimator = estimator
        self.label_frequency = label_frequency
        self.random_state = random_state
        self.pos_label = pos_label

    def learn(self, X: Matrix, s: Array) -> None:
        given = default_estimator() if self.estimator is None else self.estimator
        model = seeded_clone(given, self.random_state)
        require_probabilities_and_weights(model)
        self.label_frequency_ = self._label_frequency(model, X, s)

        # First learn g(x), the chance of a label. It gives each unlabeled row's chance w of being a positive.
        model.fit(X, s.astype(int))
        g = model.predict_proba(take_rows(X, ~s))[:, 1]
        w = positive_weight(g, self.label_frequency_)

        # Then learn the classes. A labelled row is a positive of weight 1. An unlabeled row comes twice:
        # as a positive of weight w, and as a negative of weight 1 - w.
        labelled = np.flatnonzero(s)
        unlabeled = np.flatnonzero(~s)
        rows = np.concatenate([labelled, unlabeled, unlabeled])
        as_positive = np.repeat([True, True, False], [len(labelled), len(unlabeled), len(unlabeled)])
        weights = np.concatenate([np.ones(len(labelled)), w, 1 - w])
        self.estimator_ = fit_to_flags(clone(model), take_rows(X, rows), as_positive, weights)

    def _label_frequency(self, model: BaseEstimator, X: Matrix, s: Array) -> float:
        """Return c: as it was given, or else the mean of g over held-out labelled rows."""
        if self.label_frequency is not None:
            check_share("label_frequency", self.label_frequency, allow_zero=False)
            return float(self.label_frequency)
        g = held_out_label_probability(model, X, s, self.random_state)
        # c cannot be under the labelled share, which it would equal if every row were a positive.
        return float(max(g[s].mean(), s.mean()))

    def predict_proba(self, X: Matrix) -> Array:
        """Estimate the chance of each true class.

        Parameters
        ----------
        X : array, DataFrame or sparse matrix of shape (n_rows, n_features)
            The rows to score.

        Returns
        -------
        array of shape (n_rows, 2)
            P(y = 0 | x) and P(y = 1 | x), in the order of ``classes_``.
        """
        X = self.read_rows(X)
        return probabilities(self.estimator_, X)

    def score_rows(self, X: Matrix) -> Array:
        return probabilities(self.estimator_, X)[:, 1] - 0.5
