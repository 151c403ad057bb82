"""Comparing several recommenders: every user's scores, and a table of their means."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pu_lib._common import TIE_DECIMALS, progress
from pu_lib.evaluation.groups import (
    by_item_group,
    check_item_groups,
    known_ids,
    labels_of_users,
    warn_of_untested_users,
)
from pu_lib.evaluation.hold_out import HoldOut
from pu_lib.evaluation.intervals import interval
from pu_lib.evaluation.validation import (
    Model,
    check_recommender,
    checked_split,
    evaluate,
    fitted_copy,
    users_tested,
)


def scores_by_user(
    models: Mapping[str, Model],
    split: HoldOut | Sequence[HoldOut],
    *,
    item_features: pd.DataFrame | None = None,
    item_groups: pd.Series | None = None,
) -> pd.DataFrame:
    """Fit a copy of each recommender in each split, and keep every user's scores.

    Parameters
    ----------
    models : dict of name to Recommender
        Unfitted.
    split : HoldOut, or a list of them
        From ``hold_out`` or ``repeated_hold_out``.
    item_features : DataFrame, optional
        Given to every model's ``fit``, for the items of ``split.train``.
    item_groups : Series, optional
        A label for each item, indexed by their ids, or NaN to leave it out. Lists are ranked as ever, and
        each group counts only its own hidden likes. A warning names any group that has none, and says why.

    Returns
    -------
    DataFrame
        A row for each ``method``, ``split`` (from 0), tested ``user`` and, if asked for, ``item_group``. It
        holds ``ndcg10``, ``recall20`` and ``popularity10``, as ``evaluate`` gives them, and the ``settings``
        that the model chose. ``summarise`` reads it.

    Examples
    --------
    >>> import numpy as np
    >>> from pu_lib import Interactions, Neighbours, Tuned, hold_out, scores_by_user
    >>> two_tastes = Interactions(np.kron(np.eye(2), np.ones((30, 10))), range(60), range(20))
    >>> scores = scores_by_user({"cf": Tuned(Neighbours(), {"n_neighbors": [5]})}, hold_out(two_tastes))
    >>> len(scores), scores["settings"][0]
    (60, {'n_neighbors': 5})
    """
    if not isinstance(models, Mapping) or not models:
        raise ValueError(f'models must be a dict such as {{"popularity": Popularity()}}, not {models!r}.')
    for name, model in models.items():
        check_recommender(model, f"models[{name!r}]")
    splits = checked_splits(split)
    ids = known_ids(splits)
    if item_groups is not None:
        check_item_groups(item_groups, splits, ids)
    tests_by_split = [tests_of(each, item_groups) for each in splits]

    frames = []
    for name in progress(models, "testing models"):
        for number, each in enumerate(splits):
            fitted = fitted_copy(models[name], each, item_features)
            settings = getattr(fitted, "best_params_", {})
            for group_column, test in tests_by_split[number]:
                measures = evaluate(fitted, test)
                n_users = len(measures)
                which_test: dict[str, Any] = {"method": [name] * n_users, "split": number, **group_column}
                frames.append(pd.DataFrame({**which_test, **measures, "settings": [settings] * n_users}))
    scores = pd.concat(frames, ignore_index=True)
    if item_groups is not None:
        scores["item_group"] = scores["item_group"].astype(item_groups.dtype)  # categories keep their order
    scores.attrs = ids  # lets ``summarise`` tell labels of users from labels of items
    return scores


def summarise(
    scores: pd.DataFrame, *, metric: str = "ndcg10", groups: pd.Series | None = None, unit: str = "user"
) -> pd.DataFrame:
    """Give each method's mean score, and its paired difference from the first method. Nothing is fitted.

    Parameters
    ----------
    scores : DataFrame
        From ``scores_by_user``, or any table with ``method``, the unit and the metric. A unit's rows are
        averaged first, and each ``item_group`` is reported apart.
    metric : column name
        Such as "recall20" or "popularity10". A unit whose value is NaN is left out of that method's mean.
    groups : Series, optional
        A label for each user, indexed by their ids, or NaN to leave them out. Each group is reported apart,
        in the column ``group``. It may label further users too. A warning names any group with no tested user.
    unit : column name
        What the methods are paired by, and the intervals are over. For classifiers it may be "run".

    Returns
    -------
    DataFrame
        A row for each ``method``, with the metric's mean, the ``gap``, and the number of ``users``. Columns
        that end in ``_low`` and ``_high`` hold Student's 95% intervals. They are NaN where all the values
        are equal, since those say nothing of the spread.

    Examples
    --------
    >>> import pandas as pd
    >>> from pu_lib import summarise
    >>> runs = pd.DataFrame({"method": list("aabb"), "run": [1, 2, 1, 2], "f1": [0.5, 0.7, 0.6, 0.9]})
    >>> summarise(runs, metric="f1", unit="run")["gap"].round(2).tolist()
    [0.0, 0.15]
    """
    if not isinstance(scores, pd.DataFrame) or not {"method", unit, metric} <= set(scores) or scores.empty:
        raise ValueError(
            f"scores must be a table with rows, and the columns 'method', {unit!r} and {metric!r}."
        )
    rows = scores.filter(["item_group", "method", unit, metric])
    first_method = scores["method"].iloc[0]
    if groups is not None:
        tested = pd.Index(rows[unit])
        labels = labels_of_users(groups, tested, scores.attrs)
        rows = rows.assign(group=labels.array)
        warn_of_untested_users(groups, tested)

    group_columns = [name for name in ("group", "item_group") if name in rows]
    if not group_columns:
        return pd.DataFrame(summary_of_methods(rows, first_method, metric, unit))
    records = []
    for its_labels, its_rows in rows.groupby(group_columns, observed=True):
        which_group = dict(zip(group_columns, its_labels, strict=True))
        for record in summary_of_methods(its_rows, first_method, metric, unit):
            records.append(which_group | record)
    return pd.DataFrame(records)


def summary_of_methods(
    rows: pd.DataFrame, first_method: Hashable, metric: str, unit: str
) -> list[dict[str, Any]]:
    """Give a record for each method, with its mean, its gap from the first method, and their intervals."""
    # A user who was tested in several splits counts once, with their mean.
    unit_means = {}
    for method, its_rows in rows.groupby("method", sort=False, observed=True):
        unit_means[method] = its_rows.groupby(unit)[metric].mean().dropna()

    baseline = unit_means.get(first_method, np.nan)
    records = []
    for method, means in unit_means.items():
        gaps = (means - baseline).dropna()  # pandas pairs the values by user
        records.append(
            {
                "method": method,
                **mean_and_interval(metric, means),
                **mean_and_interval("gap", gaps),
                f"{unit}s": len(means),
            }
        )
    return records


def compare(
    models: Mapping[str, Model],
    split: HoldOut | Sequence[HoldOut],
    *,
    item_features: pd.DataFrame | None = None,
    groups: pd.Series | None = None,
    item_groups: pd.Series | None = None,
) -> pd.DataFrame:
    """Compare recommenders' nDCG@10 user by user. This is ``scores_by_user``, and then ``summarise``.

    Parameters
    ----------
    models : dict of name to Recommender
        Unfitted. The others are compared with the first.
    split : HoldOut, or a list of them
        With several, a user's score is their mean over the splits that test them.
    item_features : DataFrame, optional
        Given to every model's ``fit``, for the items of ``split.train``.
    groups, item_groups : Series, optional
        A label for each user, or for each item, indexed by their ids. Each group is reported apart.

    Returns
    -------
    DataFrame
        A row for each ``method``: its mean ``ndcg10``, the ``gap`` from the first, their 95% intervals, and
        the number of ``users`` who were tested.

    Examples
    --------
    >>> import numpy as np
    >>> from pu_lib import EASE, Interactions, Popularity, compare, hold_out
    >>> two_tastes = Interactions(np.kron(np.eye(2), np.ones((30, 10))), range(60), range(20))
    >>> table = compare({"popularity": Popularity(), "ease": EASE()}, hold_out(two_tastes))
    >>> (table["gap_low"] > 0).tolist()
    [False, True]
    """
    if groups is not None:  # refuse bad labels before the long work
        splits = checked_splits(split)
        labels_of_users(groups, users_tested(splits), known_ids(splits))
    scores = scores_by_user(models, split, item_features=item_features, item_groups=item_groups)
    return summarise(scores, groups=groups)


def checked_splits(split: HoldOut | Sequence[HoldOut]) -> Sequence[HoldOut]:
    """Give one split, or several, as a list of checked splits."""
    if isinstance(split, Sequence) and split:
        return [checked_split(each) for each in split]
    return [checked_split(split)]


def mean_and_interval(name: str, values: pd.Series) -> dict[str, float]:
    """Give the mean and its interval. If all values are equal they say nothing of the spread, so the ends are NaN."""
    found = interval(name, values)
    if values.round(TIE_DECIMALS).nunique() <= 1:
        found[f"{name}_low"] = np.nan
        found[f"{name}_high"] = np.nan
    return found


def tests_of(split: HoldOut, item_groups: pd.Series | None) -> list[tuple[dict[str, Hashable], HoldOut]]:
    """List the tests to run in one split, each with the further column that its rows of scores get."""
    if item_groups is None:
        return [({}, split)]
    return [({"item_group": label}, test) for label, test in by_item_group(split, item_groups)]
