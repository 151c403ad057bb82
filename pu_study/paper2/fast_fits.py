"""Fits with no checks of their input, for experiments of thousands. Notebooks 05 and 09 check them."""

from typing import Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin

from pu_lib._common import Array, round_for_ties
from pu_lib.learners.cikl import N_VOTERS, read_rating_levels, reliable_rows

MAX_STEPS = 100


class FastLogistic(ClassifierMixin, BaseEstimator):
    """scikit-learn's ``LogisticRegression()`` for a few dense columns, by Newton's method."""

    def fit(self, X: Array, y: Array, sample_weight: Array | float = 1.0) -> Self:
        Z, penalty = np.vstack([X.T, np.ones(len(X))]), np.diag([1.0] * X.shape[1] + [0.0])
        self.classes_, self.theta_ = np.arange(2), np.zeros(len(Z))
        for _ in range(MAX_STEPS):
            p = expit(self.theta_ @ Z)
            curvature = Z * (sample_weight * p * (1 - p)) @ Z.T + penalty
            step = np.linalg.solve(curvature, Z @ (sample_weight * (p - y)) + penalty @ self.theta_)
            self.theta_ -= step
            if abs(step).max() < 1e-8:
                return self
        raise np.linalg.LinAlgError("Newton's method did not converge. Use LogisticRegression.")

    def decision_function(self, X: Array) -> Array:
        return X @ self.theta_[:-1] + self.theta_[-1]

    def predict(self, X: Array) -> Array:
        return (self.decision_function(X) > 0).astype(int)

    def predict_proba(self, X: Array) -> Array:
        p = expit(self.decision_function(X))
        return np.column_stack([1 - p, p])


class FastCiKL:
    """The scores of ``CiKL(lam, lam, rho).fit(X, s, ratings)`` for rows of 0 and 1."""

    def __init__(
        self, X: Array, s: Array, lam: float = 0.5, rho: float = 0.1, ratings: Array | None = None
    ) -> None:
        positives, decided = reliable_rows(X, s, read_rating_levels(ratings, s), lam, lam, rho)
        y = positives[decided]
        logistic = FastLogistic().fit(X[decided], y, 0.5 / np.where(y, y.mean(), 1 - y.mean()))
        self.rows = X
        self.labels = np.where(decided, positives, round_for_ties(logistic.decision_function(X)) > 0)

    def decision_function(self, X: Array) -> Array:
        distances = X @ (1 - 2 * self.rows).T + self.rows.sum(axis=1)
        last = min(N_VOTERS, len(self.rows)) - 1
        voters = distances <= np.partition(distances, last, axis=1)[:, [last]]
        return (voters & self.labels).sum(axis=1) / voters.sum(axis=1) - 0.5 + 1e-9
