"""Measuring one recommender on likes that were hidden from it."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Protocol, Self, TypeAlias

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from pu_lib._common import Array
from pu_lib.datasets.interactions import Interactions
from pu_lib.datasets.item_features import check_indexed_by_item
from pu_lib.evaluation.hold_out import HoldOut
from pu_lib.evaluation.ranking import TopLists

USERS_TO_CHOOSE = 20  # ours: fewer choose settings by noise
Batches: TypeAlias = Iterable[tuple[Array, Array]]  # some users' rows, and their scores for every item


class Model(Protocol):
    """What a test needs of a ``Recommender``."""

    interactions_: Interactions

    def fit(self, interactions: Interactions, item_features: pd.DataFrame | None = None) -> Self: ...

    def _scored_batches(self, rows: Array) -> Batches: ...


def checked_split(split: object) -> HoldOut:
    """Give the split back, unless it is not a ``HoldOut`` or has nothing to test."""
    if not isinstance(split, HoldOut):
        raise TypeError(f"split must come from hold_out, and not be {type(split).__name__}.")
    if split.hidden.nnz == 0 and split.dropped_rated:
        raise ValueError(
            f"split hides no like that can be ranked. {split.dropped_rated:,} of its hidden likes follow a low "
            "rating of the same item, which keeps it off the list. Leave out the low rows, or split at random."
        )
    if split.hidden.nnz == 0:
        raise ValueError(
            "split hides no like that can be ranked. Users need more rows, or share must be larger."
        )
    return split


def check_recommender(model: object, name: str) -> None:
    """Refuse anything but an instance of a ``Recommender``."""
    if isinstance(model, type) or not hasattr(model, "_scored_batches"):
        raise TypeError(f"{name} must be an instance of a Recommender, such as Popularity(), not {model!r}.")


def without_rated(batches: Batches, data: Interactions) -> Batches:
    """Give each batch with only ``data``'s items, and with minus infinity on what each user has rated."""
    rated = data.matrix + data.dislikes
    for rows, scores in batches:
        scores[rated[rows].nonzero()] = -np.inf
        yield rows, scores[:, : len(data.items)]


def quality_by_user(batches: Batches, split: HoldOut) -> pd.DataFrame:
    """Measure the list of each user in the batches. All of them must have a hidden like."""
    like_counts = split.train.matrix.sum(axis=0)
    measured = []
    for rows, scores in without_rated(batches, split.train):
        lists = TopLists(scores)
        ndcg, recall = lists.quality(split.hidden[rows])
        measured.append((rows, ndcg, recall, lists.popularity(like_counts)))
    rows, ndcg, recall, popularity = join_batches(measured)
    users = split.train.users[rows]
    return pd.DataFrame({"user": users, "ndcg10": ndcg, "recall20": recall, "popularity10": popularity})


def join_batches(batches: Sequence[tuple[Array, ...]]) -> list[Array]:
    """Join the first arrays of all the batches end to end, then their second arrays, and so on."""
    return [np.concatenate(arrays) for arrays in zip(*batches, strict=True)]


def evaluate(model: Model, split: HoldOut) -> pd.DataFrame:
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
        ``user``, ``ndcg10``, ``recall20`` and ``popularity10``, for each user who has a hidden like.
        ``popularity10`` is the mean number of training likes of the items in the user's top ten, so it shows
        how far the model leans to popular items. A tied item counts by its chance of a place. A shorter list
        has the mean of the items that it holds, and an empty list has NaN.

    Examples
    --------
    >>> import numpy as np
    >>> from pu_lib import Interactions, Popularity, evaluate, hold_out
    >>> split = hold_out(Interactions(np.ones((3, 5)), ["a", "b", "c"], range(5)))
    >>> evaluate(Popularity().fit(split.train), split)["ndcg10"].tolist()
    [1.0, 1.0, 1.0]
    """
    check_recommender(model, "model")
    checked_split(split)
    check_is_fitted(model, "interactions_")
    if not is_fitted_to(model, split.train):
        raise ValueError(
            "model was fitted on other data than split.train, and may have seen the hidden likes."
        )
    return quality_by_user(model._scored_batches(split.tested_rows), split)


def is_fitted_to(model: Model, train: Interactions) -> bool:
    """Say whether the model was fitted to just these likes."""
    seen = model.interactions_
    n_items = len(train.items)  # any further items came with a table of features, and are not ranked
    if not (seen.users.equals(train.users) and seen.items[:n_items].equals(train.items)):
        return False
    differences = seen.matrix[:, :n_items] != train.matrix
    return differences.nnz == 0


def fitted_copy(model: Model, split: HoldOut, item_features: pd.DataFrame | None = None) -> Model:
    """Fit a copy of the model to the split's training data, with the features of the split's own items only."""
    if item_features is None:
        return deepcopy(model).fit(split.train)
    check_indexed_by_item(item_features, split.train.items)
    own_features = item_features[item_features.index.isin(split.train.items)]
    # The name marks the index as checked. The rows that are left might fail a check that the whole table passed.
    return deepcopy(model).fit(split.train, own_features.rename_axis("item"))


def users_tested(splits: Sequence[HoldOut]) -> pd.Index:
    """Give the ids of the users who have a hidden like in any of the splits."""
    first, *others = (split.train.users[split.tested_rows] for split in splits)
    return first.append(others).unique()
