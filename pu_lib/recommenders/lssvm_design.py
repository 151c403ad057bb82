"""The LS-SVM's table: a row for each item, and a column for each user, each user's dislikes and each feature.

It is refused if its inverse is too large for memory, and so are costs at which rounding spoils the scores.
"""

import math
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
from pu_lib.recommenders.hat_matrix import bytes_on_each_side, hat_matrix
from pu_lib.recommenders.settings import SIDE_DEFAULTS
from pu_lib.recommenders.shared_lssvm import SharedLSSVM, Users
from pu_lib.recommenders.side_information import stacked, weighted_likes

SOLVED_TOGETHER = 400  # users; it changes speed and memory, and no result
LARGEST_ERROR = 1e-6  # ours: neighbouring scores in a top 10 differ by far more
# Within these the errors stay under 1e-8 in the tests, so nothing is checked.
SAFE_COST, SAFE_RATIO = 10, 1000
CHECKED_SCORES = 4_000_000
ADVISED_SHARE_OF_MEMORY = 0.2  # leaves room for the data, and keeps a search to minutes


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

    def weighted(self, setting: Setting) -> Self:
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


def check_memory(design: Design, with_dislikes: bool, limit_gb: float) -> None:
    shape = design.data.matrix.shape
    n_dislikers = np.count_nonzero(np.diff(design.data.dislikes.indptr)) if with_dislikes else 0
    gigabytes = min(bytes_on_each_side(shape[0] + n_dislikers + design.features.shape[1], shape[1])) / 1e9
    if gigabytes > limit_gb:
        n_items = max(math.isqrt(round(ADVISED_SHARE_OF_MEMORY * limit_gb * 1e9 / 8)), 1)
        n_items, enough = round(n_items, 2 - len(str(n_items))), math.ceil(gigabytes * 10) / 10
        raise MemoryError(
            f"{shape[0]:,} users and {shape[1]:,} items need {gigabytes:.3g} GB for the inverse, and the limit is "
            f"{limit_gb:g} GB. Keep only the most liked items, with most_liked({n_items}) or --max-items {n_items}. "
            f"If you have the memory, set memory_limit_gb={enough:g} or --memory-limit-gb {enough:g} instead."
        )


def checked_solver(design: Design, c_pos: float, c_neg: float) -> SharedLSSVM:
    """At extreme costs, solve twice. Columns 3 times as long at a ninth of the costs differ only in rounding."""
    largest_entry = np.abs(design.X.data).max(initial=0)
    if max(c_pos, c_neg) * largest_entry**2 <= SAFE_COST and 1 / SAFE_RATIO <= c_pos / c_neg <= SAFE_RATIO:
        return design.solver(c_pos, c_neg)

    n_users, n_items = design.data.matrix.shape
    by_activity = np.argsort(np.diff(design.likes.indptr), kind="stable")
    n_checked = min(n_users, max(CHECKED_SCORES // n_items, 2))
    rows = by_activity[np.linspace(0, n_users - 1, n_checked).round().astype(int)]
    twin = replace(design, stretch=3)
    try:
        expected = twin.solver(c_pos / 9, c_neg / 9).scores(twin.known_users(rows))
        solver = design.solver(c_pos, c_neg)
        error = np.abs(solver.scores(design.known_users(rows)) - expected).max()
    except np.linalg.LinAlgError:
        error = np.inf
    if not error <= LARGEST_ERROR:
        raise np.linalg.LinAlgError(
            f"At c_pos={c_pos:g} and c_neg={c_neg:g}, rounding spoils the scores on this data (by {error:.1g}). "
            "Choose costs that are smaller or closer together, and scale down any large features."
        )
    return solver
