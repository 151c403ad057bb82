"""Paper 1's four methods again, computed from counts. Read ``methods.py`` first, which has their plain form.

Two ideas make them fast, and the tests check that neither changes a score.

1. Items that the same users have are equal rows. We call them one *kind* of item, and store one row for each kind.
   A training set is then two counts for each kind: its positives, and its other items.
2. Cosine, naive Bayes and information gain need only how often each column is 1 in each class. One matrix
   product gives that.

The second steps, the LS-SVM and the tree, are in ``merged_rows.py``.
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
    """A catalogue that also has one row for each kind of item, in ``rows``, and the ``kind`` of each item."""

    def __init__(self, data: Interactions) -> None:
        super().__init__(data)
        all_columns = np.arange(len(data.users))
        rows, self.kind = distinct_rows(data.matrix, all_columns)
        self.transposed = csr_array(rows.T)  # users by kinds
        self.rows = self.transposed.T  # kinds by users


@dataclass(eq=False)
class Counts:
    """A training set: how many items of each kind are ``positives``, and how many are ``others``.

    ``columns`` lists the users who may serve as features.
    """

    catalogue: MergedCatalogue
    columns: Array
    positives: Array
    others: Array
    _merged: dict[int, MergedRows] = field(default_factory=dict)

    @cached_property
    def by_column(self) -> tuple[Array, Array]:
        """How many positives, and how many others, have a 1 in each usable column."""
        in_positives = self.catalogue.transposed @ self.positives
        in_others = self.catalogue.transposed @ self.others
        return in_positives[self.columns], in_others[self.columns]

    @cached_property
    def gain(self) -> Array:
        """The information gain of each usable column."""
        in_positives, in_others = self.by_column
        return gain_from_counts(in_positives, in_others, self.positives.sum(), self.others.sum())

    def row_sums(self, column_weights: Array) -> Array:
        """Return w·x for the row x of each kind, given a weight for each usable column."""
        n_users = self.catalogue.X.shape[1]
        weights = np.zeros(n_users)
        weights[self.columns] = column_weights
        return self.catalogue.rows @ weights

    def reliable_negatives(self) -> Array:
        """Algorithm 1: flag the unlabeled kinds that Bernoulli naive Bayes calls negative."""
        in_positives, in_others = self.by_column
        n_positives = self.positives.sum()
        n_others = self.others.sum()

        # pⱼ = P(xⱼ = 1 | positive) and qⱼ = P(xⱼ = 1 | other), with Laplace's smoothing.
        p = (in_positives + 1) / (n_positives + 2)
        q = (in_others + 1) / (n_others + 2)

        # log-odds = Σ xⱼ·log(pⱼ / qⱼ) + Σ (1 - xⱼ)·log((1 - pⱼ) / (1 - qⱼ)) + the log-odds of the prior.
        # That is linear in x: start from a row of zeros, and add what each 1 changes.
        if_present = np.log(p / q)
        if_absent = np.log((1 - p) / (1 - q))
        change_from_ones = self.row_sums(if_present - if_absent)
        prior_log_odds = np.log(n_positives / n_others)
        log_odds = change_from_ones + if_absent.sum() + prior_log_odds
        return reliable_from_log_odds(log_odds, unlabeled=self.others > 0)

    def with_negatives(self, kept: Array) -> "Counts":
        """Return the training set of all positives, and of those others whose kind is flagged in ``kept``."""
        return Counts(self.catalogue, self.columns, self.positives, self.others * kept)

    def on_best_columns(self, k: int) -> MergedRows:
        """Keep the k columns of highest information gain, and merge the rows that are then equal."""
        if k not in self._merged:
            columns = self.columns[best_columns(self.gain, k)]
            self._merged[k] = MergedRows.on_columns(
                self.catalogue.transposed, columns, self.positives, self.others
            )
        return self._merged[k]


@dataclass(eq=False)
class FastFold(Fold):
    """A fold on which each of the paper's methods scores every kind, and returns the scores of the test items."""

    catalogue: MergedCatalogue

    def cf(self, k: int) -> Array:
        """Score by collaborative filtering, with the k users who are most like this one."""
        in_positives, in_others = self.training.by_column
        column_totals = in_positives + in_others
        n_positives = self.training.positives.sum()
        weights = neighbour_weights(in_positives, column_totals, n_positives, k)
        scores = self.training.row_sums(weights)
        return scores[self.test_kinds]

    def direct_lssvm(self, k: int, c_pos: float = 0.9, c_neg: float = 0.1) -> Array:
        """Score by the direct method: an LS-SVM on k features, with all unlabeled items as cheap negatives."""
        scores = self.training.on_best_columns(k).lssvm(c_pos, c_neg)
        return scores[self.test_kinds]

    def two_step_lssvm(self, k: int) -> Array:
        """Score by an LS-SVM on k features, fitted to the positives and the reliable negatives."""
        scores = self.reliable_training.on_best_columns(k).lssvm(c_pos=1, c_neg=1)
        return scores[self.test_kinds]

    def two_step_cart(self, k: int) -> Array:
        """Score by a regression tree on k features, fitted to the positives and the reliable negatives."""
        scores = self.reliable_training.on_best_columns(k).cart()
        return scores[self.test_kinds]

    def leaky_two_step_lssvm(self, k: int) -> Array:
        """Score by Algorithm 2 as printed, which leaks the test labels. ``Fold.leaky_two_step`` is its plain form."""
        all_items = np.r_[self.train, self.test]
        reliable = self.count(all_items).reliable_negatives()
        training = self.training.with_negatives(reliable)
        scores = training.on_best_columns(k).lssvm(c_pos=1, c_neg=1)

        # The leak: an unlabeled test item that is no reliable negative has left the data, so it comes last.
        is_kept = self.s[self.test] | reliable[self.test_kinds]
        return np.where(is_kept, scores[self.test_kinds], -np.inf)

    @cached_property
    def test_kinds(self) -> Array:
        """The kind of each test item."""
        return self.catalogue.kind[self.test]

    @cached_property
    def training(self) -> Counts:
        """All the training items."""
        return self.count(self.train)

    @cached_property
    def reliable_training(self) -> Counts:
        """The positives and the reliable negatives among the training items."""
        return self.training.with_negatives(self.training.reliable_negatives())

    def count(self, items: Array) -> Counts:
        """Count the positives and the others of each kind, among these items."""
        n_kinds = self.catalogue.rows.shape[0]
        kinds = self.catalogue.kind[items]
        is_positive = self.s[items]
        positives = np.bincount(kinds[is_positive], minlength=n_kinds).astype(float)
        others = np.bincount(kinds, minlength=n_kinds) - positives
        return Counts(self.catalogue, self.columns, positives, others)
