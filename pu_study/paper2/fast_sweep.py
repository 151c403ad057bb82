"""Single-class CiKL with no checks of its input, for a sweep of thousands of fits. Notebook 05 checks it."""

import numpy as np
from scipy.special import expit

from pu_lib._common import Array, floor_share, round_for_ties
from pu_lib.learners.cikl import N_VOTERS, feature_rates, log_ratio, lowest
from pu_study.paper2.protocol import Task


def balanced_logistic(Z: Array, y: Array) -> Array:
    """scikit-learn's weights, by Newton's method. Z's last column is the intercept's, and has no penalty."""
    costs = np.where(y, 0.5 / y.mean(), 0.5 / (1 - y.mean()))
    theta, penalty = np.zeros(Z.shape[1]), np.diag([1.0] * (Z.shape[1] - 1) + [0.0])
    for _ in range(50):
        p = expit(Z @ theta)
        curvature = Z.T * (costs * p * (1 - p)) @ Z + penalty
        step = np.linalg.solve(curvature, Z.T @ (costs * (p - y)) + penalty @ theta)
        theta -= step
        if abs(step).max() < 1e-8:
            break
    return theta


class FastCiKL:
    """The scores of ``CiKL(lam, lam, rho).fit(task.X, task.s)``, in a tenth of the time."""

    def __init__(self, lam: float, rho: float, task: Task) -> None:
        X, positives, n_unlabeled = task.X, task.s.copy(), int((~task.s).sum())

        def resemblance() -> Array:
            return log_ratio(X, feature_rates(X[positives]), feature_rates(X))

        n_positives = min(int(floor_share(rho * (1 - lam), n_unlabeled)), n_unlabeled - 1)
        positives[lowest(-resemblance(), ~positives, n_positives)] = True
        decided = positives.copy()
        decided[lowest(resemblance(), ~positives, max(1, int(floor_share(rho * lam, n_unlabeled))))] = True
        Z = np.c_[X, np.ones(len(X))]
        scores = round_for_ties(Z @ balanced_logistic(Z[decided], positives[decided]))
        self.rows, self.labels = X, np.where(decided, positives, scores > 0)

    def decision_function(self, X: Array) -> Array:
        distances = X @ (1 - self.rows).T + (1 - X) @ self.rows.T
        last = min(N_VOTERS, len(self.rows)) - 1
        voters = distances <= np.partition(distances, last, axis=1)[:, [last]]
        return (voters & self.labels).sum(axis=1) / voters.sum(axis=1) - 0.5 + 1e-9
