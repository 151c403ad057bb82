"""Training sets in which equal rows are stored once, with a weight for each class."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn import config_context

from pu_lib._common import Array, Matrix
from pu_study.paper1.methods import regression_tree

FEW_COLUMNS = 62  # so many fit in the bits of one integer
TOLERANCE, MAX_STEPS = 1e-8, 10_000


def group_equal(keys: Array) -> tuple[Array, Array]:
    """One position for each distinct key, and which of them each key equals."""
    group, distinct = pd.factorize(keys)
    example = np.empty(len(distinct), dtype=np.intp)
    example[group] = np.arange(len(keys))
    return example, group


def distinct_rows(Xt: csr_array, columns: Array) -> tuple[Matrix, Array]:
    """The distinct rows of ``X[:, columns]``, and which of them each row equals. Dense if columns are few."""
    if len(columns) <= FEW_COLUMNS:
        bits, keys = 1 << np.arange(len(columns), dtype=np.int64), np.zeros(Xt.shape[1], dtype=np.int64)
        for bit, start, stop in zip(bits, Xt.indptr[columns], Xt.indptr[columns + 1], strict=True):
            keys[Xt.indices[start:stop]] += bit
        example, group = group_equal(keys)
        return (keys[example, None] & bits > 0).astype(float), group
    X = Xt[columns].T.tocsr()
    # Sums of random 64-bit numbers: two different rows collide with a chance of 2**-64.
    running = np.r_[np.uint64(0), np.random.PCG64(0).random_raw(len(columns))[X.indices].cumsum()]
    example, group = group_equal(np.diff(running[X.indptr]))
    return X[example], group


@dataclass(eq=False)
class MergedRows:
    """Row i of the full set is ``X[group[i]]``. Each model returns a score for every row of the full set."""

    X: Matrix
    group: Array
    positives: Array
    others: Array

    @classmethod
    def on_columns(cls, Xt: csr_array, columns: Array, positives: Array, others: Array) -> Self:
        X, group = distinct_rows(Xt, columns)
        return cls(X, group, np.bincount(group, positives), np.bincount(group, others))

    def lssvm(self, c_pos: float, c_neg: float) -> Array:
        """The system of ``solve_primal``: solved directly if small, and by conjugate gradients if not."""
        costs = c_pos * self.positives + c_neg * self.others
        pull = c_pos * self.positives - c_neg * self.others
        column_costs = costs @ self.X
        mean_row, mean_target = column_costs / costs.sum(), pull.sum() / costs.sum()
        right_side = pull @ self.X - mean_target * column_costs
        if isinstance(self.X, np.ndarray):
            system = self.X.T * costs @ self.X - np.outer(column_costs, mean_row) + np.eye(len(mean_row))
            w = np.linalg.solve(system, right_side)
        else:
            w = self._iterate(costs, column_costs, right_side)
        return (self.X @ w + mean_target - mean_row @ w)[self.group]

    def _iterate(self, costs: Array, column_costs: Array, right_side: Array) -> Array:
        """Conjugate gradients, scaled by the diagonal. At this size SciPy's spend half their time on checks."""
        X, mean_row, scale = self.X[costs > 0], column_costs / costs.sum(), 1 / (1 + column_costs)
        weighted = csr_array(X.T)
        weighted.data *= costs[costs > 0][weighted.indices]
        w, residual, direction = np.zeros_like(right_side), right_side.copy(), scale * right_side
        error = first_error = residual @ direction
        for _ in range(MAX_STEPS):
            if error <= TOLERANCE**2 * first_error:
                return w
            change = weighted @ (X @ direction) + direction - (mean_row @ direction) * column_costs
            step = error / (direction @ change)
            w += step * direction
            residual -= step * change
            scaled = scale * residual
            error, last_error = residual @ scaled, error
            direction = scaled + error / last_error * direction
        raise np.linalg.LinAlgError("The LS-SVM did not converge with these costs.")

    def cart(self) -> Array:
        """Whole-number weights give the very tree that repeated rows would."""
        X, P, N = self.X.astype(np.float32), np.flatnonzero(self.positives), np.flatnonzero(self.others)
        rows = X[np.concatenate([P, N])]
        targets = np.repeat([1.0, -1.0], [len(P), len(N)])
        weights = np.concatenate([self.positives[P], self.others[N]])
        with config_context(skip_parameter_validation=True, assume_finite=True):
            tree = regression_tree().fit(
                rows if isinstance(X, np.ndarray) else rows.tocsc(), targets, weights, check_input=False
            )
        leaves = tree.tree_.apply(X)  # predict would spend longer on its checks
        return tree.tree_.value.ravel()[leaves][self.group]
