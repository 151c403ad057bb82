"""Logistic regression and CiKL with no checks of their input, for experiments that fit them thousands of times.

Lessons 05 and 09 compare their results with those of the ordinary classes.
"""

from typing import Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin

from pu_lib._common import Array, round_for_ties
from pu_lib.learners.cikl import N_VOTERS, NUDGE, read_rating_levels, reliable_rows

MAX_STEPS = 100
TOLERANCE = 1e-8  # Newton's method stops when no weight moves by more than this


class FastLogistic(ClassifierMixin, BaseEstimator):
    """scikit-learn's ``LogisticRegression()`` for a few dense columns, by Newton's method.

    ``theta_`` holds θ: a weight for each column, and then the intercept.
    """

    def fit(self, X: Array, y: Array, sample_weight: Array | float = 1.0) -> Self:
        """Minimise the weighted log-loss, plus half the squared size of the weights."""
        n_rows, n_columns = X.shape
        Z = np.vstack(
            [X.T, np.ones(n_rows)]
        )  # each training row becomes a column z, with a 1 for the intercept
        penalty = np.diag([1.0] * n_columns + [0.0])  # the intercept is free
        self.classes_ = np.arange(2)
        self.theta_ = np.zeros(n_columns + 1)

        for _ in range(MAX_STEPS):
            p = expit(self.theta_ @ Z)

            # gradient = Σ weight·(p - y)·z + penalty·θ
            weighted_errors = sample_weight * (p - y)
            gradient = Z @ weighted_errors + penalty @ self.theta_

            # Hessian = Σ weight·p·(1 - p)·z·zᵀ + penalty
            curvatures = sample_weight * p * (1 - p)
            hessian = (Z * curvatures) @ Z.T + penalty

            step = np.linalg.solve(hessian, gradient)
            self.theta_ -= step
            if abs(step).max() < TOLERANCE:
                return self
        raise np.linalg.LinAlgError("Newton's method did not converge. Use LogisticRegression.")

    def decision_function(self, X: Array) -> Array:
        """Return each row's log-odds of class 1."""
        weights = self.theta_[:-1]
        intercept = self.theta_[-1]
        return X @ weights + intercept

    def predict(self, X: Array) -> Array:
        """Return each row's more likely class."""
        return (self.decision_function(X) > 0).astype(int)

    def predict_proba(self, X: Array) -> Array:
        """Return each row's chances of class 0 and of class 1."""
        p = expit(self.decision_function(X))
        return np.column_stack([1 - p, p])


class FastCiKL:
    """A model that gives the scores of ``CiKL(lam, lam, rho).fit(X, s, ratings)``, for rows of 0 and 1."""

    def __init__(
        self, X: Array, s: Array, lam: float = 0.5, rho: float = 0.1, ratings: Array | None = None
    ) -> None:
        # 1. Find the reliable positives and the reliable negatives among the unlabeled rows.
        levels = read_rating_levels(ratings, s)
        positives, decided = reliable_rows(X, s, levels, lam, lam, rho)

        # 2. Fit a logistic regression to the decided rows, with the same total weight on each class.
        y = positives[decided]
        share_of_own_class = np.where(y, y.mean(), 1 - y.mean())
        logistic = FastLogistic().fit(X[decided], y, sample_weight=0.5 / share_of_own_class)

        # 3. Let it label the undecided rows. All training rows can then vote on a new one.
        seems_positive = round_for_ties(logistic.decision_function(X)) > 0
        self.rows = X
        self.labels = np.where(decided, positives, seems_positive)

    def decision_function(self, X: Array) -> Array:
        """Return the share of positives among each row's nearest training rows, minus a half."""
        # Two rows of 0 and 1 differ in Σ (x + r - 2·x·r) = x·(1 - 2r) + Σ r columns.
        distances = X @ (1 - 2 * self.rows).T + self.rows.sum(axis=1)

        # The nearest N_VOTERS rows vote, and so does every row that ties with the last of them.
        last = min(N_VOTERS, len(self.rows)) - 1
        farthest_voter = np.partition(distances, last, axis=1)[:, [last]]
        is_voter = distances <= farthest_voter

        votes_for_like = (is_voter & self.labels).sum(axis=1)
        share_for_like = votes_for_like / is_voter.sum(axis=1)
        return share_for_like - 0.5 + NUDGE  # the nudge makes a tied vote a like
