"""The LS-SVM's table: a row for each item, and a column for each user, each user's dislikes and each feature."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import Self

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from pu_lib._common import Array, progress
from pu_lib.datasets.interactions import Interactions
from pu_lib.recommenders.base import users_per_batch
from pu_lib.recommenders.gram import blocks
from pu_lib.recommenders.hat_matrix import hat_matrix
from pu_lib.recommenders.lssvm_users import Users
from pu_lib.recommenders.settings import SIDE_DEFAULTS
from pu_lib.recommenders.shared_lssvm import SharedLSSVM
from pu_lib.recommenders.side_information import stacked, weighted_likes

SOLVED_TOGETHER = 400  # users; it changes speed and memory, and no result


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

    def on(self, part: Interactions) -> Self:
        """The same table, made from a part of the data."""
        return replace(self, data=part, features=self.features[self.data.items.get_indexer(part.items)])

    def weighted(self, setting: Mapping[str, float]) -> Self:
        return replace(self, **{name: setting[name] for name in SIDE_DEFAULTS})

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

    def known_users(self, rows: Array) -> Users:
        """Fitted users, whose own columns must be taken out of their models: one of likes, and one of dislikes."""
        columns = [self.likes[rows]]
        if self.dislike_weight:
            columns.append(self.dislike_weight * self.data.dislikes[rows])
        rated = hstack(columns, format="csr")
        column, items = np.divmod(rated.indices, self.likes.shape[1])
        own = rated.data[:, None] * (column[:, None] == np.arange(len(columns)))
        return Users(rated.indptr, items, column == 0, 2 * own[:, :1], own * self.scale[items, None])

    def scored_batches(self, solver: SharedLSSVM, rows: Array) -> Iterator[tuple[Array, Array]]:
        """Batches of (rows, their scores). With many items a batch is small, so several are solved together."""
        size = users_per_batch(len(self.data.items))
        for group in progress(blocks(len(rows), size * ceil(SOLVED_TOGETHER / size)), "scoring users"):
            batches = [rows[group][batch] for batch in blocks(len(rows[group]), size)]
            yield from zip(
                batches, solver.batches_of_scores(self.known_users(rows[group]), size), strict=True
            )
