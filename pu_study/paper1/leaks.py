"""Small measurements that show each of the three leaks at work."""

import numpy as np
import pandas as pd

from pu_lib import Interactions
from pu_lib._common import Array
from pu_lib.evaluation.per_user import item_folds
from pu_study.paper1.fast_folds import FastFold, MergedCatalogue
from pu_study.paper1.protocol import draw_users


def example_fold(data: Interactions, seed: int) -> FastFold:
    """The first fold of one drawn user."""
    catalogue, column = MergedCatalogue(data), data.users.get_loc(draw_users(data, 1, seed)[0])
    s = catalogue.labels(column)
    return FastFold(
        catalogue, column, s, *next(item_folds(s, np.arange(len(s)), np.random.default_rng(seed)))
    )


def with_own_column(fold: FastFold) -> pd.DataFrame:
    """A few well-known items, over the six nearest users, the user's own column and the label."""
    catalogue, s = fold.catalogue, fold.s
    rows = np.r_[
        np.flatnonzero(s & (catalogue.like_counts > 20))[:4],
        np.flatnonzero(~s & (catalogue.like_counts > 100))[:4],
    ]
    nearest = [user for user in np.argsort(-(catalogue.by_user @ s), kind="stable") if user != fold.column][
        :6
    ]
    cells = catalogue.X[rows][:, [*nearest, fold.column]].toarray()
    return pd.DataFrame(cells, columns=[*range(1, 7), "own"]).assign(label=s[rows])


def top_of_ranking(fold: FastFold, k: int, n: int = 40) -> pd.DataFrame:
    """The two-step LS-SVM's best test items, and which of them Algorithm 2, as printed, takes out of the test."""
    scores, removed = fold.two_step_lssvm(k), np.isinf(fold.leaky_two_step_lssvm(k))
    kind = np.select([fold.s[fold.test], removed], ["Positive", "Unlabeled, removed"], "Unlabeled, kept")
    top = np.argsort(-scores.round(9), kind="stable")[:n]
    return pd.DataFrame({"rank": np.arange(len(top)) + 1, "score": scores[top], "kind": kind[top]})


def chance_by_other_owners(data: Interactions) -> Array:
    """For 0 to 10 other owners, the chance that an item is the active user's, over all users."""
    owners = np.arange(11)
    items_with = np.bincount(data.matrix.sum(axis=0).astype(int), minlength=12)
    has_it, lacks_it = items_with[owners + 1] * (owners + 1), items_with[owners] * (len(data.users) - owners)
    return has_it / np.maximum(has_it + lacks_it, 1)
