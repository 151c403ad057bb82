"""EASE (Steck, 2019): predict each item from all other items, by ridge regression."""

import numpy as np
from scipy.sparse import csr_array

from pu_lib._common import Array, check_positive
from pu_lib.datasets.interactions import Interactions
from pu_lib.recommenders.base import Recommender
from pu_lib.recommenders.gram import blocks, regularised_inverse


class EASE(Recommender):
    """With A the users x items matrix and P = inv(AᵀA + λI), a user's row x scores x - xP / diag(P).

    With fewer users than items, λP = I - Aᵀ·inv(AAᵀ + λI)·A spares us the items x items matrix.
    """

    def __init__(self, regularization: float = 100.0) -> None:
        self.regularization = regularization

    def _fit(self, data: Interactions) -> None:
        check_positive("regularization", self.regularization)
        A, self.X_ = data.matrix, data.matrix.T.tocsr()
        self.on_items_side_ = A.shape[1] <= A.shape[0]
        self.inverse_ = regularised_inverse(self.X_ if self.on_items_side_ else A, self.regularization)
        if self.on_items_side_:
            self.diagonal_ = self.inverse_.diagonal()
        else:
            chunks = (self.X_[block] for block in blocks(A.shape[1]))
            self.diagonal_ = 1 - np.concatenate(
                [(chunk * (chunk @ self.inverse_)).sum(axis=1) for chunk in chunks]
            )

    def _score_new(self, liked: csr_array) -> Array:
        x = liked.toarray()
        if self.on_items_side_:
            return x - liked @ self.inverse_ / self.diagonal_
        projected = (self.X_ @ (self.inverse_ @ (liked @ self.X_).toarray().T)).T
        return x - (x - projected) / self.diagonal_
