"""The LS-SVM with one cost for positives and another for unlabeled rows: paper 1, section VI."""

import numpy as np
from scipy.linalg import solve
from sklearn.utils.extmath import safe_sparse_dot

from pu_lib._common import Array, Matrix, check_positive
from pu_lib.learners.base import PUClassifier
from pu_lib.learners.support.degenerate import Health


def solve_primal(X: Matrix, targets: Array, costs: Array) -> tuple[Array, float]:
    """Return w and b, by setting the gradient of equation 8 to zero. There is one unknown for each column."""
    # The free intercept makes the fit pass through the weighted means x̄ and t̄, so centre on them.
    total_cost = costs.sum()
    mean_row = X.T @ costs / total_cost
    mean_target = targets @ costs / total_cost

    # (Σ c·(x - x̄)(x - x̄)ᵀ + I) w = Σ c·(t - t̄)·x. The sum is centred afterwards, so that X can stay sparse.
    system = safe_sparse_dot(X.T, X * costs[:, None], dense_output=True)
    system -= np.outer(total_cost * mean_row, mean_row)
    system[np.diag_indices_from(system)] += 1
    right_side = X.T @ (costs * (targets - mean_target))
    w = solve(system, right_side, assume_a="pos")
    b = float(mean_target - mean_row @ w)
    return w, b


def solve_dual(X: Matrix, targets: Array, costs: Array) -> tuple[Array, float]:
    """Return w and b, by solving equations 15 and 16 as one system. There is one unknown for each row.

    Parameters
    ----------
    X : array or CSR array of shape (n_rows, n_features)
        The training rows.
    targets : array of shape (n_rows,)
        +1 for a labelled positive, and -1 for an unlabeled row.
    costs : array of shape (n_rows,)
        What each row's squared error costs.

    Returns
    -------
    w : array of shape (n_features,)
        The weights.
    b : float
        The intercept.
    """
    # Ωᵢⱼ = tᵢ·tⱼ·(xᵢ·xⱼ)
    dot_products = safe_sparse_dot(X, X.T, dense_output=True)
    omega = np.outer(targets, targets) * dot_products

    # ⎡ 0   tᵀ            ⎤ ⎡ b ⎤   ⎡ 0 ⎤
    # ⎣ t   Ω + diag(1/c) ⎦ ⎣ a ⎦ = ⎣ 1 ⎦, where a holds one Lagrange multiplier for each row.
    top = [np.zeros((1, 1)), targets[None, :]]
    bottom = [targets[:, None], omega + np.diag(1 / costs)]
    right_side = np.append(0, np.ones(len(targets)))
    solution = solve(np.block([top, bottom]), right_side, assume_a="sym")
    b = float(solution[0])
    multipliers = solution[1:]

    # w = Σ a·t·x
    w = X.T @ (multipliers * targets)
    return w, b


class BiasedLSSVM(PUClassifier):
    """A linear least-squares SVM that takes unlabeled rows for negatives, at a lower cost.

    It minimises ``|w|²/2 + Σ c (t - w·x - b)²/2``, with t = +1 and c = ``c_pos`` on positives, and
    t = -1 and c = ``c_neg`` on unlabeled rows. With equal costs it is the plain LS-SVM.

    Parameters
    ----------
    c_pos, c_neg : float above 0
        The paper's C₊ and C₋. The defaults are its values.
    pos_label : optional
        The label of positives, if it is not 1 or True. It must sort after the other.

    Attributes
    ----------
    coef_ : array of shape (n_features,)
        The weights w.
    intercept_ : float
        The free term b.

    References
    ----------
    P. Thakkar and K. Kotecha, "Personalized resource recommendations using learning from positive
    and unlabeled examples", equation 8.

    Examples
    --------
    >>> from pu_lib import BiasedLSSVM
    >>> model = BiasedLSSVM().fit([[2], [2], [2], [0], [0]], [1, 1, 0, 0, 0])
    >>> model.predict([[2], [-2]])
    array([1, 0])
    """

    _health = Health("Change the ratio of c_pos to c_neg.", ranks_flags=True)

    def __init__(self, c_pos: float = 0.9, c_neg: float = 0.1, *, pos_label: object = None) -> None:
        self.c_pos = c_pos
        self.c_neg = c_neg
        self.pos_label = pos_label

    def learn(self, X: Matrix, s: Array) -> None:
        check_positive("c_pos", self.c_pos)
        check_positive("c_neg", self.c_neg)
        targets = np.where(s, 1.0, -1.0)
        costs = np.where(s, float(self.c_pos), float(self.c_neg))
        # Both forms give the same model, so solve the one with fewer unknowns.
        n_rows, n_columns = X.shape
        solver = solve_primal if n_columns <= n_rows else solve_dual
        self.coef_, self.intercept_ = solver(X, targets, costs)

    def score_rows(self, X: Matrix) -> Array:
        return X @ self.coef_ + self.intercept_
