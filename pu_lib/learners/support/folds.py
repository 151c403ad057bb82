"""The folds in which a learner scores its own training rows, each by a model that did not see it."""

from typing import TypeAlias

import numpy as np
from sklearn.model_selection import StratifiedKFold

from pu_lib._common import Array, Matrix, Seed
from pu_lib.learners.support.copies import copy_groups

N_FOLDS = 5  # scikit-learn's default; Elkan and Noto hold out one set
Folds: TypeAlias = list[tuple[Array, Array]]


def shuffled_folds(X: Matrix, s: Array, random_state: Seed) -> Folds:
    """Return, for each fold, the numbers of the rows to train on and of the rows to hold out.

    The folds share out the labelled rows evenly, and keep copies of a row together. They are always
    shuffled, because in a table that is sorted by class, one fold would hold all the hidden positives.
    """
    group_of_row = copy_groups(X)
    is_labelled = np.bincount(group_of_row, weights=s) > 0  # for each group
    n_folds = min(N_FOLDS, is_labelled.sum(), (~is_labelled).sum())
    if n_folds < 2:
        raise ValueError(
            "Too few rows to hold any out: 2 labelled positives and 2 unlabeled rows are needed. "
            "Copies of a row count as one."
        )

    splitter = StratifiedKFold(int(n_folds), shuffle=True, random_state=random_state or 0)
    folds = []
    for _, held_out_groups in splitter.split(is_labelled, is_labelled):
        is_held_out = np.isin(group_of_row, held_out_groups)
        folds.append((np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)))
    return folds
