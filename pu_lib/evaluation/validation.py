"""Measuring recommenders on likes that were hidden from them."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from pu_lib._common import Array
from pu_lib.evaluation.hold_out import HoldOut
from pu_lib.evaluation.intervals import interval
from pu_lib.evaluation.ranking import list_quality

USERS_TO_COMPARE = 50  # ours: with fewer, the interval of a gap is wider than most gaps between methods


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


def compare(
    models: Mapping[Any, Any], split: HoldOut, *, item_features: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Fit a copy of each recommender on ``split.train``, and compare their nDCG@10 user by user.

    Parameters
    ----------
    models : dict of name to Recommender
        Unfitted. The first is the yardstick.
    split : HoldOut
        From ``hold_out``.
    item_features : DataFrame, optional
        Given to every model's ``fit``, for the items of ``split.train``.

    Returns
    -------
    DataFrame
        A row for each model: ``method``, its mean ``ndcg10``, and ``gap``, its paired difference from the
        first. Columns that end in ``_low`` and ``_high`` hold Student's 95% intervals over users.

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
    check_split(split)
    features = () if item_features is None else (of_catalogue(item_features, split),)
    ndcg = [
        evaluate(deepcopy(model).fit(split.train, *features), split)["ndcg10"] for model in models.values()
    ]
    return pd.DataFrame(
        {"method": name} | interval("ndcg10", own) | interval("gap", own - ndcg[0])
        for name, own in zip(models, ndcg, strict=True)
    )


def of_catalogue(item_features: pd.DataFrame, split: HoldOut) -> pd.DataFrame:
    if not isinstance(item_features, pd.DataFrame):
        raise TypeError(
            f"item_features must be a DataFrame indexed by item, not {type(item_features).__name__}."
        )
    return item_features[item_features.index.isin(split.train.items)]


def too_small_to_compare(split: HoldOut) -> str | None:
    """A warning, if so few users have a hidden item that differences between methods would be noise."""
    if (n_users := len(split.tested_rows)) >= USERS_TO_COMPARE:
        return None
    return (
        f"The data is too small to compare methods: {n_users} users have an item to test on, "
        f"and {USERS_TO_COMPARE} are needed."
    )
