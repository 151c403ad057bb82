"""``cross_validate_users`` again, with a fast path and a switch for each leak."""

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
    return data.users[data.matrix.sum(axis=1) >= MIN_POSITIVES]


def echo_users(data: Interactions) -> pd.Index:
    """The users who share every one of their items with somebody."""
    return data.users[data.matrix @ (data.matrix.sum(axis=0) == 1) == 0]


def fast(method: str, *settings: float) -> methodcaller:
    """A method of ``FastFold``, for ``cross_validate(..., use_counts=True)``."""
    return methodcaller(method, *settings)


def with_wrong_positives(s: Array, train: Array, share: float, rng: np.random.Generator) -> Array:
    """Move this share of the training labels from true positives to random unlabeled items."""
    positives, unlabeled, corrupted = train[s[train]], train[~s[train]], s.copy()
    n_wrong = round(share * len(positives))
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
    """A row for each user, method and list length n, with precision, recall and F averaged over folds.

    ``methods`` maps a name, or a (name, setting) pair, to an estimator or to a function of a fold.
    ``own_column`` switches leak 1 on. ``cure_catalogue`` switches leak 3 off, by keeping only the items
    that another user has; users who are then left with under three positives are skipped.
    """
    check_share("wrong_positives", wrong_positives)
    catalogue = MergedCatalogue(data) if use_counts else Catalogue(data)
    fold_type: type[Fold] = FastFold if use_counts else Fold

    def folds_of(column: int) -> Iterator[Fold]:
        s, rng = catalogue.labels(column), np.random.default_rng([seed, column])
        items = np.flatnonzero(catalogue.like_counts > s) if cure_catalogue else np.arange(len(s))
        for train, test in item_folds(s, items, rng):
            labels = with_wrong_positives(s, train, wrong_positives, rng) if wrong_positives else s
            yield fold_type(catalogue, column, labels, train, test, own_column)

    def one_user(job: tuple[Any, int]) -> Records:
        user, column = job
        measured: dict[Any, list[Array]] = {}
        for fold in folds_of(column):
            relevant = fold.s[fold.test]
            for key, method in methods.items():
                scores = method(fold) if callable(method) else fold.score(method)
                measured.setdefault(key, []).append(measure(relevant, scores))
        return [
            method_columns(key) | row
            for key, folds in measured.items()
            for row in mean_over_folds(user, folds)
        ]

    return collect(one_user, list(zip(users, positions(data.users, users, "user").tolist(), strict=True)))


def for_drawn_users(
    methods: Any, datasets: Mapping[str, Interactions], n_users: int, seed: int
) -> pd.DataFrame:
    """The paper's own protocol, leak 3 included, for a seeded draw from each data set.

    ``methods`` is as for ``cross_validate``. One estimator, or a list of them, is named "yours" and numbered.
    """
    if not isinstance(methods, Mapping):
        listed = methods if isinstance(methods, list | tuple) else [methods]
        methods = {("yours", number): method for number, method in enumerate(listed)}
    scores = [
        cross_validate(data, draw_users(data, n_users, seed), methods, seed=seed, use_counts=True).assign(
            dataset=name
        )
        for name, data in datasets.items()
    ]
    return pd.concat(scores, ignore_index=True)


def summarise(results: pd.DataFrame, by: Sequence[str] = ("method", "n")) -> pd.DataFrame:
    """Means over users with intervals. As in the paper's tables, f is the F of mean precision and recall."""

    def describe(users: pd.DataFrame) -> dict[str, float]:
        precision, recall = users["precision"], users["recall"]
        p, r = precision.mean(), recall.mean()
        # The delta method: each user's part in F, to first order. The mean of these parts is F itself.
        f = interval("f", 2 * (r**2 * precision + p**2 * recall) / max((p + r) ** 2, 1e-300))
        return interval("precision", precision) | interval("recall", recall) | f | {"users": len(users)}

    return per_group(results, by, describe)
