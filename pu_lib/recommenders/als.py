"""Matrix factorisation by alternating least squares, from the optional ``implicit`` package."""

import numpy as np
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from pu_lib._common import Array
from pu_lib.datasets.interactions import Interactions
from pu_lib.recommenders.base import Recommender


class ALS(Recommender):
    """Hu, Koren and Volinsky (2008). ``alpha`` is the confidence in a like, against 1 for a blank."""

    def __init__(
        self, factors: int = 128, regularization: float = 10.0, alpha: float = 4.0, threads: int = 1
    ) -> None:
        self.factors = factors
        self.regularization = regularization
        self.alpha = alpha
        self.threads = threads

    def _fit(self, data: Interactions) -> None:
        from implicit.cpu.als import AlternatingLeastSquares

        # implicit runs its own threads, and asks that BLAS run none.
        with threadpool_limits(1, "blas"):
            self.model_ = AlternatingLeastSquares(
                self.factors,
                self.regularization,
                self.alpha,
                iterations=15,
                num_threads=self.threads,
                random_state=0,
            )
            self.model_.fit(csr_matrix(data.matrix, dtype=np.float32), show_progress=False)

    def _score_known(self, rows: Array) -> Array:
        return (self.model_.user_factors[rows] @ self.model_.item_factors.T).astype(float)
