"""The table X that the LS-SVM learns from, which statisticians call the design matrix.

It has a row for each item. It has a column for each user's likes, and may have further columns for each
user's dislikes and for each feature.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import Self

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from pu_lib._common import Array, progress
from pu_lib.datasets.interactions import Interactions
from pu_lib.evaluation.search import Setting
from pu_lib.recommenders.base import users_per_batch
from pu_lib.recommenders.gram import blocks
from pu_lib.recommenders.hat_matrix import hat_matrix
from pu_lib.recommenders.settings import SIDE_DEFAULTS
from pu_lib.recommenders.shared_lssvm import LIKE_HEIGHT, SharedLSSVM, Users
from pu_lib.recommenders.side_information import stacked, weighted_likes

SOLVED_TOGETHER = 400  # users; it changes speed and memory, and no result


@dataclass(frozen=True, eq=False)
class Design:
    """The table, with what it is made from. The options are those of ``LSSVMRecommender``."""

    data: Interactions
    features: csr_array
    popularity_scaling: float
    popularity_weighting: float
    feature_weight: float = 0
    dislike_weight: float = 0
    strength_power: float = 0
    stretch: float = 1  # multiplies the whole table; only the check of rounding changes it

    def for_part(self, part: Interactions) -> Self:
        """Make the same kind of table from a part of the data, such as the training rows of a split."""
        its_items = self.data.items.get_indexer(part.items)
        return replace(self, data=part, features=self.features[its_items])

    def with_side_settings(self, setting: Setting) -> Self:
        """Make the table with this setting's weights of features, dislikes and strengths."""
        return replace(self, **{name: setting[name] for name in SIDE_DEFAULTS})

    @cached_property
    def like_counts(self) -> Array:
        """Count each item's likes."""
        return self.data.matrix.sum(axis=0)

    @cached_property
    def scale(self) -> Array:
        """Give the factor by which each item's row is multiplied."""
        return self.stretch * np.maximum(self.like_counts, 1) ** -self.popularity_scaling

    @cached_property
    def likes(self) -> csr_array:
        """Give the users x items matrix of likes, weighted by their strengths if those are used."""
        return weighted_likes(self.data, self.strength_power)

    @cached_property
    def X(self) -> csr_array:
        """Build the table, as items x columns."""
        dislikes = self.dislike_weight * self.data.dislikes
        features = self.feature_weight * self.features.T
        unscaled = stacked(self.likes, dislikes, features).T
        return (diags_array(self.scale) @ unscaled).tocsr()

    def solver(self, c_pos: float, c_neg: float) -> SharedLSSVM:
        """Compute the one inverse that all users share, and give the solver that holds it."""
        # Each item's cost is multiplied by its weight, which is 1 by default.
        weight = np.maximum(self.like_counts, 1) ** self.popularity_weighting
        hat = hat_matrix(self.X, costs=c_neg * weight)
        return SharedLSSVM(hat=hat, c_pos=c_pos, c_neg=c_neg, weight=weight)

    def known_users(self, rows: Array) -> Users:
        """Describe fitted users for the solver, which must take their own columns out of their models."""
        ratings = [self.likes[rows]]
        if self.dislike_weight:
            ratings.append(self.dislike_weight * self.data.dislikes[rows])

        # With the two matrices side by side, each user's likes come before their dislikes.
        rated = hstack(ratings, format="csr")
        n_items = self.likes.shape[1]
        kind, items = np.divmod(rated.indices, n_items)  # kind 0 is a like, and kind 1 is a dislike

        # Put each rating into the column of its kind, with 0 in the other.
        is_of_kind = kind[:, None] == np.arange(len(ratings))
        entries = rated.data[:, None] * is_of_kind
        return Users(
            starts=rated.indptr,
            items=items,
            is_like=kind == 0,
            heights=LIKE_HEIGHT * entries[:, :1],  # from the column of likes, so a dislike's height is 0
            own_columns=entries * self.scale[items, None],
        )

    def scored_batches(self, solver: SharedLSSVM, rows: Array) -> Iterator[tuple[Array, Array]]:
        """Score fitted users, and give pairs of some of ``rows`` and their scores.

        With many items a batch holds few users, so a group of several batches is solved together.
        """
        batch_size = users_per_batch(len(self.data.items))
        group_size = batch_size * ceil(SOLVED_TOGETHER / batch_size)
        for group in progress(blocks(len(rows), group_size), "scoring users"):
            group_rows = rows[group]
            rows_by_batch = [group_rows[batch] for batch in blocks(len(group_rows), batch_size)]
            scores_by_batch = solver.batches_of_scores(self.known_users(group_rows), batch_size)
            yield from zip(rows_by_batch, scores_by_batch, strict=True)
