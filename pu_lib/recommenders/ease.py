"""EASE (Steck, 2019): predict each item from all other items, by ridge regression.

Let A be the users x items matrix of likes, and λ the penalty. We seek the items x items weights B that
minimise |A - A·B|² + λ·|B|². The diagonal of B must be 0, or each item would simply predict itself.
The paper's solution is

    P = inv(AᵀA + λI)                 (items x items)
    B = I - P / diag(P)               (each column is divided by its entry on the diagonal)

To see why, note that with no rule for the diagonal, ridge regression gives I - λP. The rule changes only the
multiple of each column of P that is taken off, and 1 / P[j, j] is the one that makes B[j, j] = 0.

B[i, j] is the weight of item i in predicting item j. B is never stored, since a user whose row of likes is x
gets the scores x·B = x - x·P / diag(P).

That is the *items form*. With fewer users than items, the Woodbury identity gives P from a smaller inverse:

    K = inv(AAᵀ + λI)                 (users x users)
    λP = I - Aᵀ·K·A

That is the *users form*. It can use λP in the place of P, since λ cancels in x·P / diag(P).
"""

import numpy as np
from scipy.sparse import csr_array

from pu_lib._common import Array, check_positive
from pu_lib.datasets.interactions import Interactions
from pu_lib.recommenders.base import Recommender
from pu_lib.recommenders.baselines import rarity
from pu_lib.recommenders.gram import blocks, regularised_inverse
from pu_lib.recommenders.settings import EASE_AXES
from pu_lib.recommenders.side_information import check_side_settings, stacked, weighted_likes


class EASE(Recommender):
    """The embarrassingly shallow autoencoder: a ridge regression of each item on all other items.

    It needs one inverse, of the items or of the users, whichever are fewer.

    Parameters
    ----------
    regularization : float above 0
        The ridge penalty λ. The default is a round figure, so tune it.
    feature_weight : float, 0 or more
        Each column of ``item_features`` becomes a further user, whose likes are its values times this.
    dislike_weight : float, 0 or more
        Each user's dislikes become a further user, who likes those items this much.
    strength_power : float from -1 to 1
        A like's strength is divided by the geometric mean of its user's strengths, and raised to this power.
        The like then counts that much.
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

    _search_axes = EASE_AXES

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
        check_side_settings(self.feature_weight, self.dislike_weight, self.strength_power)
        self.scale_ = rarity(data, self.popularity_scaling)  # a factor for each item's score, 1 by default

        # A has a row for each user. Dislikes and features, if they are used, are further rows.
        self.likes_ = weighted_likes(data, self.strength_power)
        dislikes = self.dislike_weight * data.dislikes
        features = self.feature_weight * self.item_features_.T
        A = stacked(self.likes_, dislikes, features)
        self.X_ = A.T.tocsr()  # Aᵀ, with a row for each item, like the LS-SVM's table X

        # Take the form with the smaller inverse. ``inverse_`` is P or K, and ``diagonal_`` is that of P or λP.
        n_rows, n_items = A.shape
        self.on_items_side_ = n_items <= n_rows
        if self.on_items_side_:
            self.inverse_, self.diagonal_ = fit_items_form(self.X_, self.regularization)
        else:
            self.inverse_, self.diagonal_ = fit_users_form(A, self.X_, self.regularization)

    def score_known(self, rows: Array) -> Array:
        return self.score_new(self.likes_[np.atleast_1d(rows)])

    def score_new(self, liked: csr_array) -> Array:
        if self.on_items_side_:
            scores = score_items_form(liked, P=self.inverse_, diagonal=self.diagonal_)
        else:
            scores = score_users_form(liked, A_transposed=self.X_, K=self.inverse_, diagonal=self.diagonal_)
        scores *= self.scale_
        return scores

    def _added_attributes(self) -> dict[str, object]:
        """Give values for the attributes that a model pickled by an earlier release may lack."""
        return super()._added_attributes() | {"likes_": self.interactions_.matrix, "scale_": 1.0}


def fit_items_form(A_transposed: csr_array, penalty: float) -> tuple[Array, Array]:
    """Give P = inv(AᵀA + λI), and its diagonal."""
    P = regularised_inverse(A_transposed, penalty)  # for a matrix M, this gives inv(MMᵀ + λI)
    return P, P.diagonal()


def score_items_form(x: csr_array, *, P: Array, diagonal: Array) -> Array:
    """Give the scores x - x·P / diag(P)."""
    return x.toarray() - x @ P / diagonal


def fit_users_form(A: csr_array, A_transposed: csr_array, penalty: float) -> tuple[Array, Array]:
    """Give K = inv(AAᵀ + λI), and the diagonal of λP = I - Aᵀ·K·A."""
    K = regularised_inverse(A, penalty)

    # An item whose column of A is a has the entry 1 - aᵀ·K·a. To save memory, take a block of items at a time.
    diagonal = np.empty(A.shape[1])
    for items in blocks(len(diagonal)):
        a = A_transposed[items]  # each row is one item's a
        diagonal[items] = 1 - (a * (a @ K)).sum(axis=1)  # the dot product of each row with its row of a·K
    return K, diagonal


def score_users_form(x: csr_array, *, A_transposed: csr_array, K: Array, diagonal: Array) -> Array:
    """Give the scores x - x·λP / diag(λP), where x·λP = x - x·Aᵀ·K·A."""
    overlaps = (x @ A_transposed).toarray()  # x·Aᵀ: the likes that x shares with each user
    weights_of_users = K @ overlaps.T  # the transpose of x·Aᵀ·K, since K is symmetric
    from_users = (A_transposed @ weights_of_users).T  # x·Aᵀ·K·A
    likes = x.toarray()
    return likes - (likes - from_users) / diagonal
