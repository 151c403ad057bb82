"""EASE (Steck, 2019): predict each item from all other items, by ridge regression."""

import numpy as np
from scipy.sparse import csr_array

from pu_lib._common import Array, check_positive
from pu_lib.datasets.interactions import Interactions
from pu_lib.recommenders.base import Recommender
from pu_lib.recommenders.baselines import rarity
from pu_lib.recommenders.gram import blocks, regularised_inverse
from pu_lib.recommenders.side_information import check_weights, stacked, weighted_likes


class EASE(Recommender):
    """With A the users x items matrix and P = inv(AᵀA + λI), a user's row x scores x - xP / diag(P).

    With fewer users than items, λP = I - Aᵀ·inv(AAᵀ + λI)·A spares us the items x items matrix.

    Parameters
    ----------
    regularization : float above 0
        The ridge penalty λ. The default is a round figure, so tune it.
    feature_weight : float, 0 or more
        Each column of ``item_features`` is a further user, who has each item this much.
    dislike_weight : float, 0 or more
        Each user's dislikes are a further user, likewise.
    strength_power : float from -1 to 1
        A like counts its strength, over the geometric mean of its user's, to this power.
    popularity_scaling : float from -1 to 1
        Each item's score is divided by its like count to this power, which favours rare items. It is ours.

    References
    ----------
    H. Steck, "Embarrassingly shallow autoencoders for sparse data", WWW 2019.

    Examples
    --------
    >>> from pu_lib import EASE, Interactions
    >>> data = Interactions([[1, 0, 0], [1, 0, 1]], ["u1", "u2"], ["jazz", "punk", "soul"])
    >>> EASE().fit(data).recommend("u1", n=1)["item"].tolist()
    ['soul']
    """

    def __init__(
        self,
        regularization: float = 100.0,
        *,
        feature_weight: float = 1.0,
        dislike_weight: float = 0.0,
        strength_power: float = 0.0,
        popularity_scaling: float = 0.0,
    ) -> None:
        self.regularization = regularization
        self.feature_weight = feature_weight
        self.dislike_weight = dislike_weight
        self.strength_power = strength_power
        self.popularity_scaling = popularity_scaling

    def learn(self, data: Interactions) -> None:
        check_positive("regularization", self.regularization)
        check_weights(self.feature_weight, self.dislike_weight, self.strength_power)
        self.scale_ = rarity(data, self.popularity_scaling)
        self.likes_ = weighted_likes(data, self.strength_power)
        A = stacked(
            self.likes_, self.dislike_weight * data.dislikes, self.feature_weight * self.item_features_.T
        )
        self.X_, self.on_items_side_ = A.T.tocsr(), A.shape[1] <= A.shape[0]
        self.inverse_ = regularised_inverse(self.X_ if self.on_items_side_ else A, self.regularization)
        if self.on_items_side_:
            self.diagonal_ = self.inverse_.diagonal()
        else:
            chunks = (self.X_[block] for block in blocks(A.shape[1]))
            self.diagonal_ = 1 - np.concatenate(
                [(chunk * (chunk @ self.inverse_)).sum(axis=1) for chunk in chunks]
            )

    def score_known(self, rows: Array) -> Array:
        return self.score_new(self.likes_[np.atleast_1d(rows)])

    def score_new(self, liked: csr_array) -> Array:
        x = liked.toarray()
        if self.on_items_side_:
            return (x - liked @ self.inverse_ / self.diagonal_) * self.scale_
        projected = (self.X_ @ (self.inverse_ @ (liked @ self.X_).toarray().T)).T
        return (x - (x - projected) / self.diagonal_) * self.scale_

    def _added_attributes(self) -> dict[str, object]:
        return super()._added_attributes() | {"likes_": self.interactions_.matrix, "scale_": 1.0}
