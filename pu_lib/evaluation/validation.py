"""Measuring recommenders on likes that were hidden from them."""

import warnings
from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from pu_lib._common import Array, progress
from pu_lib.datasets.interactions import id_hint
from pu_lib.evaluation.hold_out import HoldOut
from pu_lib.evaluation.intervals import interval
from pu_lib.evaluation.ranking import list_quality

USERS_TO_COMPARE = 50  # ours: with fewer, the interval of a gap is wider than most gaps between methods
USERS_TO_CHOOSE = 20  # ours: fewer choose settings by noise


def check_split(split: HoldOut) -> None:
    if not isinstance(split, HoldOut):
        raise TypeError(f"split must come from hold_out, and not be {type(split).__name__}.")
    if split.hidden.nnz == 0:
        raise ValueError(
            "split hides no like that can be ranked. Users need more rows, or share must be larger."
        )


def check_recommender(model: Any, name: str) -> None:
    if isinstance(model, type) or not hasattr(model, "_unseen_scores"):
        raise TypeError(f"{name} must be an instance of a Recommender, such as Popularity(), not {model!r}.")


def evaluate_rows(model: Any, split: HoldOut, rows: Array | None = None) -> pd.DataFrame:
    rows, n_items = split.tested_rows if rows is None else rows, len(split.train.items)
    # Items that only a table of features knows come last, and are not ranked.
    quality = np.vstack(
        [
            list_quality(scores[:, :n_items], split.hidden[batch])
            for batch, scores in model._unseen_scores(rows)
        ]
    )
    return pd.DataFrame({"user": split.train.users[rows], "ndcg10": quality[:, 0], "recall20": quality[:, 1]})


def evaluate(model: Any, split: HoldOut) -> pd.DataFrame:
    """Score each user's list against their hidden likes.

    Every item of ``split.train`` is ranked, less those that the user has rated. Tied items earn the
    mean over their orders.

    Parameters
    ----------
    model : Recommender
        Fitted on ``split.train``.
    split : HoldOut
        From ``hold_out``.

    Returns
    -------
    DataFrame
        ``user``, ``ndcg10`` and ``recall20``, for each user who has a hidden like.

    Examples
    --------
    >>> from pu_lib import Interactions, Popularity, hold_out
    >>> split = hold_out(Interactions(np.ones((3, 5)), ["a", "b", "c"], range(5)))
    >>> evaluate(Popularity().fit(split.train), split)["ndcg10"].tolist()
    [1.0, 1.0, 1.0]
    """
    check_recommender(model, "model")
    check_split(split)
    check_is_fitted(model, "interactions_")
    seen, train = model.interactions_, split.train
    same_ids = seen.users.equals(train.users) and seen.items[: len(train.items)].equals(train.items)
    if not same_ids or (seen.matrix[:, : len(train.items)] != train.matrix).nnz:
        raise ValueError(
            "model was fitted on other data than split.train, and may have seen the hidden likes."
        )
    return evaluate_rows(model, split)


def fitted_copy(model: Any, split: HoldOut, item_features: pd.DataFrame | None = None) -> Any:
    features = () if item_features is None else (of_catalogue(item_features, split),)
    return deepcopy(model).fit(split.train, *features)


def ndcg_by_user(
    model: Any, splits: Sequence[HoldOut], item_features: pd.DataFrame | None = None
) -> pd.DataFrame:
    """A row for each user and a column for each split, with NaN where the split does not test the user."""
    tests = (evaluate(fitted_copy(model, split, item_features), split) for split in splits)
    return pd.concat([test.set_index("user")["ndcg10"] for test in tests], axis=1, sort=False)


def compare(
    models: Mapping[Any, Any],
    split: HoldOut | Sequence[HoldOut],
    *,
    item_features: pd.DataFrame | None = None,
    groups: pd.Series | None = None,
) -> pd.DataFrame:
    """Fit a copy of each recommender on ``split.train``, and compare their nDCG@10 user by user.

    Parameters
    ----------
    models : dict of name to Recommender
        Unfitted. The first is the yardstick.
    split : HoldOut, or a list of them
        From ``hold_out`` or ``repeated_hold_out``. With several, each model is fitted in each, and a user's
        score is their mean over the splits that test them.
    item_features : DataFrame, optional
        Given to every model's ``fit``, for the items of ``split.train``.
    groups : Series, optional
        A label for each user, indexed by their ids. Each group is then reported apart, in the column ``group``.

    Returns
    -------
    DataFrame
        A row for each model: ``method``, its mean ``ndcg10``, ``gap``, its paired difference from the
        first, and the number of ``users`` who were tested. Columns that end in ``_low`` and ``_high`` hold
        Student's 95% intervals over those users.

    Examples
    --------
    >>> from pu_lib import EASE, Interactions, Popularity, hold_out
    >>> two_tastes = Interactions(np.kron(np.eye(2), np.ones((30, 10))), range(60), range(20))
    >>> table = compare({"popularity": Popularity(), "ease": EASE()}, hold_out(two_tastes))
    >>> (table["gap_low"] > 0).tolist()
    [False, True]
    """
    if not isinstance(models, Mapping) or not models:
        raise ValueError(f'models must be a dict such as {{"popularity": Popularity()}}, not {models!r}.')
    for name, model in models.items():
        check_recommender(model, f"models[{name!r}]")
    splits: Any = split if isinstance(split, Sequence) and split else [split]
    for each in splits:
        check_split(each)
    for name, model in models.items():
        if splits[0].cut is not None and getattr(model, "by", None) == "random":
            warnings.warn(
                f'{name!r} is tuned on random splits, but tested by date. Give it by="date".', stacklevel=2
            )
    labels = None if groups is None else labels_of(users_tested(splits), groups)

    ndcg = {
        name: ndcg_by_user(models[name], splits, item_features).mean(axis=1)
        for name in progress(models, "testing models")
    }
    if labels is None:
        return summary(ndcg)
    tables = [
        summary({name: own.loc[members.index] for name, own in ndcg.items()}, group=label)
        for label, members in labels.groupby(labels, observed=True)
    ]
    return pd.concat(tables, ignore_index=True)


def summary(ndcg: Mapping[Any, pd.Series], **first_columns: Any) -> pd.DataFrame:
    yardstick = next(iter(ndcg.values()))
    return pd.DataFrame(
        {**first_columns, "method": name}
        | interval("ndcg10", own)
        | interval("gap", own - yardstick)
        | {"users": len(own)}
        for name, own in ndcg.items()
    )


def users_tested(splits: Sequence[HoldOut]) -> pd.Index:
    first, *others = (split.train.users[split.tested_rows] for split in splits)
    return first.append(others).unique()


def labels_of(users: pd.Index, groups: pd.Series) -> pd.Series:
    if not isinstance(groups, pd.Series) or not groups.index.is_unique:
        raise TypeError("groups must be a Series of labels, with each user's id once in its index.")
    labels = groups[groups.index.isin(users)].dropna()
    if labels.empty:
        examples = groups.index[:1].tolist() or [None]
        raise ValueError(f"groups labels none of the tested users. {id_hint(users, *examples)}")
    if n_left := len(users) - len(labels):
        warnings.warn(f"{n_left:,} tested users have no label in groups, and are left out.", stacklevel=3)
    return labels


def of_catalogue(item_features: pd.DataFrame, split: HoldOut) -> pd.DataFrame:
    if not isinstance(item_features, pd.DataFrame):
        raise TypeError(
            f"item_features must be a DataFrame indexed by item, not {type(item_features).__name__}."
        )
    return item_features[item_features.index.isin(split.train.items)]


def too_small_to_compare(split: HoldOut, *more: HoldOut) -> str | None:
    """A warning, if so few users have a hidden item that differences between methods would be noise."""
    if (n_users := len(users_tested([split, *more]))) >= USERS_TO_COMPARE:
        return None
    return (
        f"The data is too small to compare methods: {n_users} users have an item to test on, "
        f"and {USERS_TO_COMPARE} are needed."
    )
