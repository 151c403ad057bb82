"""Every user's biased LS-SVM from one shared matrix G. Notebook 08 derives this step by step."""

import numpy as np
from scipy.linalg import LinAlgError, lapack
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import LinearOperator, cg

from pu_lib._common import Array, one_thread
from pu_lib.recommenders.hat_matrix import ItemsSide, UsersSide

LARGEST_BLOCK = 2000


class SharedLSSVM:
    """The exact solver, in row numbers.

    An item's features are multiplied by ``scale``, and its cost by ``weight``. Both are 1 in paper 1.
    """

    def __init__(self, matrix: csr_array, c_pos: float, c_neg: float, scale: Array, weight: Array) -> None:
        self.c_pos, self.c_neg, self.scale, self.weight = c_pos, c_neg, scale, weight
        n_users, n_items = matrix.shape
        side = ItemsSide if n_items <= n_users else UsersSide
        self.hat = side((diags_array(scale) @ matrix.T).tocsr(), c_neg * weight)

    def scores(self, liked: csr_array, own_column_fitted: bool) -> Array:
        """Scores for each row of ``liked``. A fitted user's own column is taken out of their model."""
        pulls, own_column = np.empty(liked.nnz), np.zeros(liked.nnz)
        # On such small systems threads only wait for each other, and on a busy machine for very long.
        with one_thread():
            for start, stop in zip(liked.indptr[:-1], liked.indptr[1:], strict=True):
                if stop > start:
                    items = liked.indices[start:stop]
                    pulls[start:stop], gamma = self._solve_user(items, own_column_fitted)
                    own_column[start:stop] = gamma * self.scale[items]
        scores = self.hat.combine(csr_array((pulls, liked.indices, liked.indptr), shape=liked.shape))
        scores -= 1
        scores[liked.nonzero()] -= own_column
        return scores

    def _solve_user(self, items: Array, own_column_fitted: bool) -> tuple[Array, float]:
        """How hard each of the user's items pulls on G, and the γ that cancels their own column z.

        The targets are -1 everywhere, which the intercept fits exactly, plus 2 on the user's items.
        Adding γz to the targets, with γ such that z gets weight γ, is the same as deleting z.
        """
        z, weight = self.scale[items], self.weight[items]
        targets = np.empty((len(items), 2), order="F")
        targets[:, 0], targets[:, 1] = 2, z
        pulls, fitted = self._pulls(items, targets)
        if not own_column_fitted:
            return pulls[:, 0], 0.0
        weight_of_z = self.c_pos * (z * weight) @ (targets - fitted)
        gamma = weight_of_z[0] / (1 - weight_of_z[1])
        return pulls[:, 0] + gamma * pulls[:, 1], gamma

    def _pulls(self, items: Array, targets: Array) -> tuple[Array, Array]:
        """Solve (1/weight + (C₊ - C₋)·G[P, P])·y = C₊·targets. Return y, and the fit G[P, P]·y."""
        extra_cost, inverse_weight = self.c_pos - self.c_neg, 1 / self.weight[items]
        if len(items) > LARGEST_BLOCK:
            return self._pulls_by_iteration(items, targets, extra_cost, inverse_weight)
        block = self.hat.block(items)
        system = extra_cost * block
        system.flat[:: len(items) + 1] += inverse_weight
        _, pulls, failed = lapack.dposv(system.T, self.c_pos * targets, overwrite_a=True)
        if failed:
            raise LinAlgError("A user's system is numerically singular: bring the two costs closer.")
        return pulls, block @ pulls

    def _pulls_by_iteration(
        self, items: Array, targets: Array, extra_cost: float, inverse_weight: Array
    ) -> tuple[Array, Array]:
        """The same by conjugate gradients, for a user whose block would be too large to hold."""

        def fit(y: Array) -> Array:
            return self.hat.combine(csr_array((y, items, [0, len(items)]), shape=(1, len(self.scale))))[
                0, items
            ]

        system = LinearOperator(
            (len(items),) * 2, lambda y: inverse_weight * y + extra_cost * fit(y), dtype=float
        )
        solved = [cg(system, self.c_pos * target, rtol=1e-14) for target in targets.T]
        if any(failed for _, failed in solved):
            raise LinAlgError("A user's system did not converge: bring the two costs closer.")
        return np.column_stack([y for y, _ in solved]), np.column_stack([fit(y) for y, _ in solved])
