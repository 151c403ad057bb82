"""One user's training and test items, and the plain way to score them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import clone

from pu_lib._common import Array
from pu_lib.datasets.interactions import Interactions
from pu_lib.evaluation.per_user import fit_and_score
from pu_lib.learners.two_step import find_reliable_negatives


class Catalogue:
    """One data set as paper 1 sees it: ``X`` has a row for each item, and a column for each user."""

    def __init__(self, data: Interactions) -> None:
        self.by_user = data.matrix
        self.X = data.matrix.T.tocsr()
        self.like_counts = np.diff(self.X.indptr)  # the number of 1s in each item's row

    def labels(self, column: int) -> Array:
        """Return s for the user of this column: a flag for each item, which says whether they have it."""
        # A CSR matrix lists the items of all users in ``indices``, and ``indptr`` says where each user's start.
        start = self.by_user.indptr[column]
        stop = self.by_user.indptr[column + 1]
        own_items = self.by_user.indices[start:stop]
        s = np.zeros(self.X.shape[0], dtype=bool)
        s[own_items] = True
        return s


@dataclass(eq=False)
class Fold:
    """One split of the items into ``train`` and ``test``, for the user of ``column``.

    ``s`` labels every item, but only the leaky methods read the labels of test items. With ``own_column``, the
    user's own column stays among the features, which is leak 1.
    """

    catalogue: Catalogue
    column: int
    s: Array
    train: Array
    test: Array
    own_column: bool = False

    @cached_property
    def columns(self) -> Array:
        """The users who serve as features."""
        everyone = np.arange(self.catalogue.X.shape[1])
        return everyone if self.own_column else np.delete(everyone, self.column)

    @cached_property
    def features(self) -> tuple[csr_array, csr_array]:
        """The rows of the training items, and those of the test items."""
        X = self.catalogue.X[:, self.columns]
        return X[self.train], X[self.test]

    def score(self, estimator: Any) -> Array:
        """Fit an estimator to the training items, and return its scores for the test items."""
        X_train, X_test = self.features
        return fit_and_score(estimator, X_train, self.s[self.train], X_test)

    def popularity(self) -> Array:
        """Score each test item by the number of other users who have it."""
        own_likes = self.catalogue.labels(self.column)  # not ``s``, which may hold wrong positives
        return self.catalogue.like_counts[self.test] - own_likes[self.test]

    def least_popular(self) -> Array:
        """Score the test items in the opposite order to ``popularity``. This is a control."""
        return -self.popularity()

    def leaky_two_step(self, second_step: Any) -> Array:
        """Score by Algorithm 2 as printed: unlabeled items that are not reliable negatives leave before the split."""
        X = self.catalogue.X[:, self.columns]

        # The first step sees the labels of the test items too. It keeps positives and reliable negatives.
        items = np.r_[self.train, self.test]
        kept = self.s.copy()
        kept[items] |= find_reliable_negatives(X[items], self.s[items])

        # The second step learns from the kept training items. A test item that was not kept comes last.
        train = self.train[kept[self.train]]
        model = clone(second_step).fit(X[train], self.s[train])
        scores = model.decision_function(X[self.test])
        return np.where(kept[self.test], scores, -np.inf)
