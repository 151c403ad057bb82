"""Paper 1's protocol: each user's items are split into folds, and every method ranks each fold's test items.

It is that of ``pu_lib.cross_validate_users``, with a fast path and with switches for the leaks of lesson 07.
"""

from collections.abc import Iterator, Mapping, Sequence
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd

from pu_lib._common import Array, check_share
from pu_lib.datasets.interactions import Interactions, positions
from pu_lib.evaluation.intervals import interval
from pu_lib.evaluation.per_user import MIN_POSITIVES, draw_users, item_folds, mean_over_folds, measure
from pu_study.intervals import per_group
from pu_study.paper1.fast_folds import FastFold, MergedCatalogue
from pu_study.paper1.folds import Catalogue, Fold
from pu_study.paper1.methods import MostPopular as MostPopular
from pu_study.parallel import Records, collect, method_columns


def eligible_users(data: Interactions) -> pd.Index:
    """Return the users who have enough likes to be tested."""
    n_likes = data.matrix.sum(axis=1)
    return data.users[n_likes >= MIN_POSITIVES]


def echo_users(data: Interactions) -> pd.Index:
    """Return the users who share every one of their items with somebody."""
    has_one_owner = data.matrix.sum(axis=0) == 1
    n_unshared_items = data.matrix @ has_one_owner
    return data.users[n_unshared_items == 0]


def fast(method: str, *settings: float) -> methodcaller:
    """Return a function that scores a ``FastFold`` by the named method. It needs ``use_counts=True``."""
    return methodcaller(method, *settings)


def with_wrong_positives(s: Array, train: Array, share: float, rng: np.random.Generator) -> Array:
    """Return a copy of s in which this share of the training labels has moved to random unlabeled items."""
    positives = train[s[train]]
    unlabeled = train[~s[train]]
    n_wrong = round(share * len(positives))

    corrupted = s.copy()
    corrupted[rng.choice(positives, n_wrong, replace=False)] = False
    corrupted[rng.choice(unlabeled, n_wrong, replace=False)] = True
    return corrupted


def cross_validate(
    data: Interactions,
    users: Sequence[Any] | pd.Index,
    methods: Mapping[Any, Any],
    *,
    seed: int = 0,
    use_counts: bool = False,
    own_column: bool = False,
    cure_catalogue: bool = False,
    wrong_positives: float = 0.0,
) -> pd.DataFrame:
    """Return precision, recall and F, averaged over the folds, for each user, method and list length n.

    ``methods`` maps a name, or a (name, setting) pair, to an estimator or to a function of a fold.
    ``use_counts`` makes each fold a ``FastFold``, which the methods from ``fast`` need.
    ``own_column`` switches leak 1 on. ``cure_catalogue`` switches leak 3 off, by keeping only the items
    that another user has; users who are then left with under three positives are skipped.
    ``wrong_positives`` is the share of training labels that are moved to wrong items.
    """
    check_share("wrong_positives", wrong_positives)
    catalogue = MergedCatalogue(data) if use_counts else Catalogue(data)
    fold_type: type[Fold] = FastFold if use_counts else Fold

    def folds_of(column: int) -> Iterator[Fold]:
        """Yield the folds of the user who has this column."""
        s = catalogue.labels(column)
        rng = np.random.default_rng([seed, column])
        if cure_catalogue:
            somebody_else_has_it = catalogue.like_counts > s  # s counts as 1 for the user's own like
            items = np.flatnonzero(somebody_else_has_it)
        else:
            items = np.arange(len(s))

        for train, test in item_folds(s, items, rng):
            labels = with_wrong_positives(s, train, wrong_positives, rng) if wrong_positives else s
            yield fold_type(catalogue, column, labels, train, test, own_column)

    def one_user(job: tuple[Any, int]) -> Records:
        """Return one user's rows of the result."""
        user, column = job
        measured: dict[Any, list[Array]] = {}
        for fold in folds_of(column):
            relevant = fold.s[fold.test]
            for key, method in methods.items():
                scores = method(fold) if callable(method) else fold.score(method)
                measured.setdefault(key, []).append(measure(relevant, scores))

        records = []
        for key, folds in measured.items():
            for row in mean_over_folds(user, folds):
                records.append(method_columns(key) | row)
        return records

    columns = positions(data.users, users, "user").tolist()
    jobs = list(zip(users, columns, strict=True))
    return collect(one_user, jobs)


def for_drawn_users(
    methods: Any, datasets: Mapping[str, Interactions], n_users: int, seed: int
) -> pd.DataFrame:
    """Run the paper's own protocol, leak 3 included, for a seeded draw of users from each data set.

    ``methods`` is as for ``cross_validate``. One estimator, or a list of them, is named "yours" and numbered.
    """
    if not isinstance(methods, Mapping):
        listed = methods if isinstance(methods, list | tuple) else [methods]
        methods = {("yours", number): method for number, method in enumerate(listed)}

    frames = []
    for name, data in datasets.items():
        users = draw_users(data, n_users, seed)
        scores = cross_validate(data, users, methods, seed=seed, use_counts=True)
        frames.append(scores.assign(dataset=name))
    return pd.concat(frames, ignore_index=True)


def parts_of_f(precision: pd.Series, recall: pd.Series) -> pd.Series:
    """Return each user's part in F = 2pr / (p + r), where p and r are the means of precision and recall.

    This is the delta method. The parts have the mean F, and their spread gives F's interval, to first order.
    """
    p = precision.mean()
    r = recall.mean()
    # A user's part is ∂F/∂p·precision + ∂F/∂r·recall, with ∂F/∂p = 2r² / (p + r)² and ∂F/∂r = 2p² / (p + r)².
    numerator = 2 * (r**2 * precision + p**2 * recall)
    denominator = max((p + r) ** 2, 1e-300)  # never 0, even if no list has a hit
    return numerator / denominator


def summarise(results: pd.DataFrame, by: Sequence[str] = ("method", "n")) -> pd.DataFrame:
    """Return means over users, with intervals. As in the paper's tables, f is the F of mean precision and recall."""

    def describe(users: pd.DataFrame) -> dict[str, float]:
        precision = users["precision"]
        recall = users["recall"]
        return {
            **interval("precision", precision),
            **interval("recall", recall),
            **interval("f", parts_of_f(precision, recall)),
            "users": len(users),
        }

    return per_group(results, by, describe)
