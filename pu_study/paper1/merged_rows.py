"""Training sets in which equal rows are stored once, with a weight for each class."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg
from sklearn import config_context

from pu_lib._common import Array, Matrix
from pu_study.paper1.methods import regression_tree

FEW_COLUMNS = 62  # so many fit in the bits of one integer
CROWDED = 10  # users of an item; it changes speed, and no result


def group_equal(keys: Array) -> tuple[Array, Array]:
    """One position for each distinct key, and which of them each key equals. Most keys are 0."""
    filled, group = np.flatnonzero(keys), np.zeros(len(keys), dtype=np.intp)
    group[filled] = np.unique(keys[filled], return_inverse=True)[1] + (len(filled) < len(keys))
    example = np.empty(group.max() + 1, dtype=np.intp)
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
        costs, pull = (
            c_pos * self.positives + c_neg * self.others,
            c_pos * self.positives - c_neg * self.others,
        )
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
        # Scaling the system by its diagonal cuts the number of steps.
        training, scale = np.flatnonzero(costs), (1 + column_costs) ** -0.5
        A = csr_array(self.X[training])
        A.data = np.repeat(np.sqrt(costs[training]), np.diff(A.indptr)) * scale[A.indices]
        transposed, penalty, centre = A.T.tocsr(), scale**2, scale * column_costs / np.sqrt(costs.sum())
        # Items with many users would fill AᵀA, and two products with A are then the quicker.
        is_crowded = (np.diff(A.indptr).astype(float) ** 2).sum() > CROWDED * A.nnz
        gram = (
            LinearOperator((A.shape[1],) * 2, lambda v: transposed @ (A @ v), dtype=float)
            if is_crowded
            else transposed @ A
        )
        system = LinearOperator(
            gram.shape, lambda v: gram @ v + penalty * v - (centre @ v) * centre, dtype=float
        )
        v, failed = cg(system, scale * right_side, rtol=1e-9, maxiter=10_000)
        if failed:
            raise np.linalg.LinAlgError("The LS-SVM did not converge with these costs.")
        return scale * v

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
            return tree.predict(X, check_input=False)[self.group]
