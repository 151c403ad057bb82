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
    """The items x users matrix of one data set."""

    def __init__(self, data: Interactions) -> None:
        self.by_user = data.matrix
        self.X = data.matrix.T.tocsr()
        self.like_counts = np.diff(self.X.indptr)

    def labels(self, column: int) -> Array:
        s = np.zeros(self.X.shape[0], dtype=bool)
        s[self.by_user.indices[self.by_user.indptr[column] : self.by_user.indptr[column + 1]]] = True
        return s


@dataclass(eq=False)
class Fold:
    """``s`` labels every item. Only ``leaky_two_step`` reads the labels of ``test`` items."""

    catalogue: Catalogue
    column: int
    s: Array
    train: Array
    test: Array
    own_column: bool = False

    @cached_property
    def columns(self) -> Array:
        everyone = np.arange(self.catalogue.X.shape[1])
        return everyone if self.own_column else np.delete(everyone, self.column)

    @cached_property
    def features(self) -> tuple[csr_array, csr_array]:
        X = self.catalogue.X[:, self.columns]
        return X[self.train], X[self.test]

    def score(self, estimator: Any) -> Array:
        X_train, X_test = self.features
        return fit_and_score(estimator, X_train, self.s[self.train], X_test)

    def popularity(self) -> Array:
        """How many other users have each test item."""
        return self.catalogue.like_counts[self.test] - self.catalogue.labels(self.column)[self.test]

    def least_popular(self) -> Array:
        return -self.popularity()

    def leaky_two_step(self, second_step: Any) -> Array:
        """Algorithm 2 as printed: unlabeled items that are not reliable negatives leave before the split."""
        X, items = self.catalogue.X[:, self.columns], np.r_[self.train, self.test]
        kept = self.s.copy()
        kept[items] |= find_reliable_negatives(X[items], self.s[items])
        train = self.train[kept[self.train]]
        model = clone(second_step).fit(X[train], self.s[train])
        return np.where(kept[self.test], model.decision_function(X[self.test]), -np.inf)
