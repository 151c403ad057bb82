"""Paper 1's methods again, from counts. The tests hold each of them to its plain estimator.

One product counts each column in each class, and that is all that cosine, naive Bayes and information
gain need. The second steps then run on merged rows.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from pu_lib._common import Array, best_columns
from pu_lib.datasets.interactions import Interactions
from pu_lib.learners.information_gain import gain_from_counts
from pu_lib.learners.neighbour_cf import neighbour_weights
from pu_lib.learners.two_step import reliable_from_log_odds
from pu_study.paper1.folds import Catalogue, Fold
from pu_study.paper1.merged_rows import MergedRows, distinct_rows


class MergedCatalogue(Catalogue):
    """Items that the same users have are of one ``kind``. ``rows`` has a row for each kind."""

    def __init__(self, data: Interactions) -> None:
        super().__init__(data)
        rows, self.kind = distinct_rows(data.matrix, np.arange(len(data.users)))
        self.transposed = csr_array(rows.T)
        self.rows = self.transposed.T


@dataclass(eq=False)
class Counts:
    """A training set: how many items of each kind are positives, and how many are not."""

    catalogue: MergedCatalogue
    columns: Array
    positives: Array
    others: Array
    _merged: dict[int, MergedRows] = field(default_factory=dict)

    @cached_property
    def by_column(self) -> tuple[Array, Array]:
        """How many positives, and how many others, each usable column has."""
        in_positives, in_others = (
            self.catalogue.transposed @ weights for weights in (self.positives, self.others)
        )
        return in_positives[self.columns], in_others[self.columns]

    @cached_property
    def gain(self) -> Array:
        return gain_from_counts(*self.by_column, self.positives.sum(), self.others.sum())

    def row_sums(self, column_weights: Array) -> Array:
        weights = np.zeros(self.catalogue.X.shape[1])
        weights[self.columns] = column_weights
        return self.catalogue.rows @ weights

    def reliable_negatives(self) -> Array:
        """Bernoulli naive Bayes is linear in the row, so its log-odds take one product."""
        in_positives, in_others = self.by_column
        n_positives, n_others = self.positives.sum(), self.others.sum()
        p, q = (in_positives + 1) / (n_positives + 2), (in_others + 1) / (n_others + 2)
        if_absent = np.log((1 - p) / (1 - q))
        log_odds = self.row_sums(np.log(p / q) - if_absent) + if_absent.sum() + np.log(n_positives / n_others)
        return reliable_from_log_odds(log_odds, self.others > 0)

    def with_negatives(self, kept: Array) -> "Counts":
        return Counts(self.catalogue, self.columns, self.positives, self.others * kept)

    def on_best_columns(self, k: int) -> MergedRows:
        if k not in self._merged:
            columns = self.columns[best_columns(self.gain, k)]
            self._merged[k] = MergedRows.on_columns(
                self.catalogue.transposed, columns, self.positives, self.others
            )
        return self._merged[k]


@dataclass(eq=False)
class FastFold(Fold):
    catalogue: MergedCatalogue

    def cf(self, k: int) -> Array:
        in_positives, in_others = self.training.by_column
        weights = neighbour_weights(in_positives, in_positives + in_others, self.training.positives.sum(), k)
        return self.training.row_sums(weights)[self.test_kinds]

    def direct_lssvm(self, k: int, c_pos: float = 0.9, c_neg: float = 0.1) -> Array:
        return self.training.on_best_columns(k).lssvm(c_pos, c_neg)[self.test_kinds]

    def two_step_lssvm(self, k: int) -> Array:
        return self.reliable_training.on_best_columns(k).lssvm(1, 1)[self.test_kinds]

    def two_step_cart(self, k: int) -> Array:
        return self.reliable_training.on_best_columns(k).cart()[self.test_kinds]

    def leaky_two_step_lssvm(self, k: int) -> Array:
        reliable = self.count(np.r_[self.train, self.test]).reliable_negatives()
        scores = self.training.with_negatives(reliable).on_best_columns(k).lssvm(1, 1)[self.test_kinds]
        return np.where(self.s[self.test] | reliable[self.test_kinds], scores, -np.inf)

    @cached_property
    def test_kinds(self) -> Array:
        return self.catalogue.kind[self.test]

    @cached_property
    def training(self) -> Counts:
        return self.count(self.train)

    @cached_property
    def reliable_training(self) -> Counts:
        return self.training.with_negatives(self.training.reliable_negatives())

    def count(self, items: Array) -> Counts:
        kinds, n_kinds = self.catalogue.kind[items], self.catalogue.rows.shape[0]
        positives = np.bincount(kinds[self.s[items]], minlength=n_kinds).astype(float)
        return Counts(
            self.catalogue, self.columns, positives, np.bincount(kinds, minlength=n_kinds) - positives
        )
