"""The LS-SVM's table: a row for each item, and a column for each user, each user's dislikes and each feature."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from pu_lib._common import Array
from pu_lib.datasets.interactions import Interactions
from pu_lib.recommenders.hat_matrix import hat_matrix
from pu_lib.recommenders.shared_lssvm import SharedLSSVM, User
from pu_lib.recommenders.side_information import UNTUNED, stacked, weighted_likes


def entries(matrix: csr_array, row: int) -> tuple[Array, Array]:
    part = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return matrix.indices[part], matrix.data[part]


@dataclass(frozen=True, eq=False)
class Design:
    """The options are those of ``LSSVMRecommender``, and ``stretch`` multiplies every column."""

    data: Interactions
    features: csr_array
    popularity_scaling: float
    popularity_weighting: float
    feature_weight: float = 0
    dislike_weight: float = 0
    strength_power: float = 0
    stretch: float = 1

    def at(self, setting: dict[str, Any]) -> "Design":
        return replace(self, **{name: setting[name] for name in UNTUNED})

    @cached_property
    def like_counts(self) -> Array:
        return self.data.matrix.sum(axis=0)

    @cached_property
    def scale(self) -> Array:
        return self.stretch * np.maximum(self.like_counts, 1) ** -self.popularity_scaling

    @cached_property
    def likes(self) -> csr_array:
        return weighted_likes(self.data, self.strength_power)

    @cached_property
    def X(self) -> csr_array:
        columns = stacked(
            self.likes, self.dislike_weight * self.data.dislikes, self.feature_weight * self.features.T
        )
        return (diags_array(self.scale) @ columns.T).tocsr()

    def solver(self, c_pos: float, c_neg: float) -> SharedLSSVM:
        weight = np.maximum(self.like_counts, 1) ** self.popularity_weighting
        return SharedLSSVM(hat_matrix(self.X, c_neg * weight), c_pos, c_neg, weight)

    def known_user(self, row: int) -> User:
        """A fitted user, whose own columns must be taken out of their model."""
        liked, strengths = entries(self.likes, row)
        disliked = entries(self.data.dislikes, row)[0] if self.dislike_weight else ()
        if len(disliked) == 0:
            return User(liked, len(liked), 2 * strengths[:, None], (strengths * self.scale[liked])[:, None])
        items, own = np.r_[liked, disliked], np.zeros((len(liked) + len(disliked), 2))
        own[: len(liked), 0], own[len(liked) :, 1] = strengths, self.dislike_weight
        return User(items, len(liked), 2 * own[:, :1], own * self.scale[items, None])


def new_user(liked: Array) -> User:
    return User(liked, len(liked), np.full((len(liked), 1), 2.0), np.empty((len(liked), 0)))
