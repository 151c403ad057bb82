"""The LS-SVM and the tree, on training sets in which equal rows are stored once.

After feature selection, thousands of items have the same row. A row that stands for n items gets n times the
weight, which gives the same model in much less time. ``Xt`` is always X transposed: users by items.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn import config_context

from pu_lib._common import Array, Matrix
from pu_study.paper1.methods import regression_tree

FEW_COLUMNS = 62  # so many fit in the bits of one integer
TOLERANCE = 1e-8  # conjugate gradients stop when the residual has shrunk to this share of its first size
MAX_STEPS = 10_000


def group_equal(keys: Array) -> tuple[Array, Array]:
    """Put equal keys in one group. Return the position of one example of each group, and each key's group."""
    group, distinct = pd.factorize(keys)
    example = np.empty(len(distinct), dtype=np.intp)
    example[group] = np.arange(len(keys))  # each group keeps the last position that is written to it
    return example, group


def distinct_rows_by_bits(Xt: csr_array, columns: Array) -> tuple[Array, Array]:
    """Do the work of ``distinct_rows`` for a few columns, by reading each row as the bits of one integer."""
    bits = 1 << np.arange(len(columns), dtype=np.int64)  # 1, 2, 4, 8, ...
    keys = np.zeros(Xt.shape[1], dtype=np.int64)
    starts = Xt.indptr[columns]
    stops = Xt.indptr[columns + 1]
    for bit, start, stop in zip(bits, starts, stops, strict=True):
        rows_with_a_one = Xt.indices[start:stop]
        keys[rows_with_a_one] += bit

    example, group = group_equal(keys)
    has_bit = (keys[example, None] & bits) > 0  # from the integers back to rows
    return has_bit.astype(float), group


def distinct_rows_by_hash(Xt: csr_array, columns: Array) -> tuple[csr_array, Array]:
    """Do the work of ``distinct_rows`` for many columns, by giving each row a hash.

    Each column gets a random 64-bit number, and a row's hash is the sum of those of its 1s. Two different rows
    get the same hash with a chance of about 2**-64.
    """
    X = Xt[columns].T.tocsr()
    number_of_column = np.random.PCG64(0).random_raw(len(columns))

    # X.indices lists the 1s row after row. So a row's sum is the rise of the running total over its stretch.
    running_total = np.r_[np.uint64(0), number_of_column[X.indices].cumsum()]
    hashes = np.diff(running_total[X.indptr])

    example, group = group_equal(hashes)
    return X[example], group


def distinct_rows(Xt: csr_array, columns: Array) -> tuple[Matrix, Array]:
    """Return the distinct rows of ``X[:, columns]``, and which of them each row equals.

    The rows are dense if the columns are few, and sparse otherwise.
    """
    if len(columns) <= FEW_COLUMNS:
        return distinct_rows_by_bits(Xt, columns)
    return distinct_rows_by_hash(Xt, columns)


@dataclass(eq=False)
class MergedRows:
    """A training set whose row i is ``X[group[i]]``.

    ``positives`` and ``others`` say how many training items of each class a row of ``X`` stands for.
    Each model returns a score for every row of the full set.
    """

    X: Matrix
    group: Array
    positives: Array
    others: Array

    @classmethod
    def on_columns(cls, Xt: csr_array, columns: Array, positives: Array, others: Array) -> Self:
        """Keep these columns, merge the rows that are then equal, and add up their counts."""
        X, group = distinct_rows(Xt, columns)
        return cls(X, group, np.bincount(group, weights=positives), np.bincount(group, weights=others))

    def lssvm(self, c_pos: float, c_neg: float) -> Array:
        """Fit the LS-SVM of equation 8, and return its scores.

        The system and the letters are those of ``pu_lib.learners.lssvm.solve_primal``.
        """
        # For each merged row, Σ c and Σ c·t over its items. The target t is +1 for a positive, and -1 otherwise.
        costs = c_pos * self.positives + c_neg * self.others
        weighted_targets = c_pos * self.positives - c_neg * self.others

        # The weighted means x̄ and t̄.
        total_cost = costs.sum()
        column_costs = costs @ self.X  # Σ c·x
        mean_row = column_costs / total_cost
        mean_target = weighted_targets.sum() / total_cost

        # (Σ c·x·xᵀ - (Σ c·x)·x̄ᵀ + I) w = Σ c·t·x - t̄·Σ c·x
        right_side = weighted_targets @ self.X - mean_target * column_costs
        if isinstance(self.X, np.ndarray):  # the columns are few, so the system is small
            products = (self.X.T * costs) @ self.X
            centred = products - np.outer(column_costs, mean_row)
            system = centred + np.eye(len(mean_row))
            w = np.linalg.solve(system, right_side)
        else:
            w = self._conjugate_gradients(costs, column_costs, mean_row, right_side)

        # The score is w·x + b, where b = t̄ - w·x̄.
        scores = self.X @ w + mean_target - mean_row @ w
        return scores[self.group]

    def _conjugate_gradients(
        self, costs: Array, column_costs: Array, mean_row: Array, right_side: Array
    ) -> Array:
        """Solve the system of ``lssvm`` for w, by preconditioned conjugate gradients.

        The method never builds the system's matrix A, and only multiplies vectors by it.
        SciPy has it too, but at this size spends half its time on checks.
        """
        is_training_row = costs > 0
        X = self.X[is_training_row]
        weighted_Xt = csr_array(X.T)
        weighted_Xt.data *= costs[is_training_row][weighted_Xt.indices]  # Xᵀ·diag(c)
        preconditioner = 1 / (1 + column_costs)  # roughly, 1 over the diagonal of A

        w = np.zeros_like(right_side)
        residual = right_side.copy()  # the right side, minus A·w
        direction = preconditioner * residual
        error = residual @ direction  # the residual's squared size, as the preconditioner weights it
        small_enough = TOLERANCE**2 * error
        for _ in range(MAX_STEPS):
            if error <= small_enough:
                return w

            # A·d = Xᵀ·diag(c)·X·d + d - (x̄·d)·Σ c·x, for the direction d.
            products = weighted_Xt @ (X @ direction)
            centring = (mean_row @ direction) * column_costs
            change = products + direction - centring

            # Go to the lowest point of the objective along this direction.
            step = error / (direction @ change)
            w += step * direction
            residual -= step * change

            # The next direction follows the new residual, without undoing the earlier steps.
            scaled_residual = preconditioner * residual
            last_error = error
            error = residual @ scaled_residual
            direction = scaled_residual + error / last_error * direction
        raise np.linalg.LinAlgError("The LS-SVM did not converge with these costs.")

    def cart(self) -> Array:
        """Fit the regression tree, and return its scores. Whole-number weights give the tree of repeated rows."""
        X = self.X.astype(np.float32)  # the type that scikit-learn's trees work in

        # A merged row enters once with the target +1 if it has positives, and once with -1 if it has others.
        with_positives = np.flatnonzero(self.positives)
        with_others = np.flatnonzero(self.others)
        rows = X[np.concatenate([with_positives, with_others])]
        targets = np.repeat([1.0, -1.0], [len(with_positives), len(with_others)])
        weights = np.concatenate([self.positives[with_positives], self.others[with_others]])

        # scikit-learn's checks would take longer than the tree itself, so both the fit and the scoring skip them.
        if not isinstance(rows, np.ndarray):
            rows = rows.tocsc()
        with config_context(skip_parameter_validation=True, assume_finite=True):
            tree = regression_tree().fit(rows, targets, weights, check_input=False)
        leaf_of_row = tree.tree_.apply(X)
        score_of_leaf = tree.tree_.value.ravel()
        return score_of_leaf[leaf_of_row][self.group]
