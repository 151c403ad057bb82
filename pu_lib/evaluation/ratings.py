"""Judging recommenders on a second table, in which users say yes or no to items."""

from collections.abc import Iterator, Mapping
from copy import deepcopy

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from pu_lib._common import Array, progress, round_for_ties, warn
from pu_lib.datasets.interactions import PAIR, Interactions, check_interactions, id_hint
from pu_lib.evaluation.metrics import ndcg_at
from pu_lib.evaluation.ranking import NDCG_AT
from pu_lib.evaluation.validation import Model, check_recommender


def scores_on_ratings(
    models: Mapping[str, Model],
    train: Interactions,
    ratings: pd.DataFrame,
    *,
    item_features: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Fit a copy of each recommender to ``train``, and judge it on a second table of ratings.

    The second table may hold ratings of random items, or of new items that have features. For each user,
    only their own rows of it are ranked, less the pairs that ``train`` knows as likes or dislikes. Items that
    a model does not know, or does not list, tie at the bottom.

    Parameters
    ----------
    models : dict of name to Recommender
        Unfitted.
    train : Interactions
        What the models learn from.
    ratings : DataFrame
        ``user``, ``item`` and ``liked``, which is True or 1 for a like, and False or 0 otherwise.
    item_features : DataFrame, optional
        Given whole to every model's ``fit``, so that an item which ``train`` lacks can be scored.

    Returns
    -------
    DataFrame
        A row for each ``method`` and ``user``, with ``auc`` and ``ndcg10``. Both are means over the orders of
        tied items. ``summarise`` reads it. Two kinds of user cannot be judged, and ``.attrs["left_out"]``
        counts them: ``unknown`` users, whom ``train`` lacks, and ``one_class`` users, who have no liked row
        or no other row left to rank. Unknown users also give a warning.

    Examples
    --------
    >>> import pandas as pd
    >>> from pu_lib import Interactions, Popularity, scores_on_ratings
    >>> train = Interactions([[1, 0, 0], [1, 1, 0]], ["ann", "bo"], ["jazz", "folk", "punk"])
    >>> ratings = pd.DataFrame(
    ...     {"user": ["ann", "ann", "bo"], "item": ["folk", "punk", "punk"], "liked": [True, False, True]}
    ... )
    >>> scores = scores_on_ratings({"popularity": Popularity()}, train, ratings)
    >>> scores[["user", "auc"]].to_numpy().tolist()
    [['ann', 1.0]]
    >>> scores.attrs["left_out"]
    {'unknown': 0, 'one_class': 1}
    """
    if not isinstance(models, Mapping) or not models:
        raise ValueError(f'models must be a dict such as {{"popularity": Popularity()}}, not {models!r}.')
    for name, model in models.items():
        check_recommender(model, f"models[{name!r}]")
    check_interactions(train, "scores_on_ratings")
    to_rank, left_out = rows_to_rank(checked_ratings(ratings, train), train)

    features = [] if item_features is None else [item_features]
    records = []
    for name in progress(models, "testing models"):
        fitted = deepcopy(models[name]).fit(train, *features)
        for row, liked, scores in scores_of_own_rows(fitted, to_rank):
            records.append({"method": name, "user": train.users[row]} | auc_and_ndcg(liked, scores))

    table = pd.DataFrame(records)
    table.attrs = {
        "left_out": left_out,
        # With these ids, ``summarise`` can tell labels of users from labels of items.
        "user": "\n".join(map(str, train.users)),
        "item": "\n".join(map(str, train.items)),
    }
    return table


def checked_ratings(ratings: pd.DataFrame, train: Interactions) -> pd.DataFrame:
    """Give one row for each pair, with ``liked`` as True or False. Refuse a table that has two readings."""
    columns = [*PAIR, "liked"]
    if not isinstance(ratings, pd.DataFrame) or not set(columns) <= set(ratings) or ratings.empty:
        raise ValueError("ratings must be a table with rows, and the columns 'user', 'item' and 'liked'.")
    for name in columns:
        if (missing := ratings[name].isna()).any():
            raise ValueError(f"Column {name!r} of ratings has a missing value in row {missing.idxmax()}.")
    if not set(ratings["liked"].unique()) <= {0, 1}:
        raise ValueError(
            "Column 'liked' must hold True and False, or 1 and 0. "
            'Make it from stars with, for example, ratings["rating"] >= 4.'
        )
    check_type_of_ids(ratings["user"], train.users, "user")
    check_type_of_ids(ratings["item"], train.items, "item")

    distinct = ratings[columns].astype({"liked": bool}).drop_duplicates()
    if (is_repeated := distinct.duplicated(PAIR)).any():
        pair = distinct[is_repeated].to_dict("records")[0]
        raise ValueError(
            f"ratings says that user {pair['user']!r} both likes and does not like item {pair['item']!r}. "
            "Keep one row for each pair."
        )
    return distinct


def check_type_of_ids(ids: pd.Series, known: pd.Index, kind: str) -> None:
    """Refuse an id that is unknown only because of its type, such as "7" for 7."""
    known_as_text = set(map(str, known))
    for unknown in ids[~ids.isin(known)].drop_duplicates().tolist():
        if str(unknown) in known_as_text:
            raise ValueError(
                f"ratings has the {kind} {unknown!r}, and train has not. {id_hint(known, unknown)}"
            )


def rows_to_rank(ratings: pd.DataFrame, train: Interactions) -> tuple[pd.DataFrame, dict[str, int]]:
    """Give the ratings that can be judged, with each user's ``row`` in ``train``, and count the users left out."""
    is_known_user = ratings["user"].isin(train.users)
    of_known_users = ratings[is_known_user]
    is_new_pair = ~pd.MultiIndex.from_frame(of_known_users[PAIR]).isin(known_pairs(train))
    new = of_known_users[is_new_pair]
    new = new.assign(row=train.users.get_indexer(new["user"]))
    to_rank = new[new.groupby("row")["liked"].transform("nunique") == 2]

    n_unknown = ratings.loc[~is_known_user, "user"].nunique()
    n_one_class = of_known_users["user"].nunique() - to_rank["user"].nunique()
    if to_rank.empty:
        raise ValueError(
            f"No user of ratings can be judged: {n_unknown:,} are not in train, and {n_one_class:,} lack a "
            "liked row or a row that is not liked, once the pairs that train knows are left out."
        )
    if n_unknown:
        warn(
            f"Users of ratings who are not in train are left out: {n_unknown:,} of {ratings['user'].nunique():,}."
        )
    return to_rank, {"unknown": n_unknown, "one_class": n_one_class}


def known_pairs(train: Interactions) -> pd.MultiIndex:
    """Give the (user, item) of every like and dislike. The log also has dislikes of items that nobody likes."""
    rows, columns = train.matrix.nonzero()
    likes = pd.MultiIndex.from_arrays([train.users[rows], train.items[columns]])
    if train.log is None:
        return likes
    dislikes = train.log.loc[~train.log["like"], PAIR].astype(object)
    return likes.append(pd.MultiIndex.from_frame(dislikes))


def scores_of_own_rows(fitted: Model, to_rank: pd.DataFrame) -> Iterator[tuple[int, Array, Array]]:
    """For each user, give their row in ``train``, which of their rated items they like, and those items' scores."""
    liked = to_rank["liked"].to_numpy()
    columns = fitted.interactions_.items.get_indexer(to_rank["item"])  # -1 for an unknown item
    ratings_of = to_rank.groupby("row").indices
    for rows, batch in fitted._scored_batches(np.array(sorted(ratings_of))):
        for row, all_scores in zip(rows, batch, strict=True):
            own = ratings_of[row]
            yield row, liked[own], np.where(columns[own] >= 0, all_scores[columns[own]], -np.inf)


def auc_and_ndcg(liked: Array, scores: Array) -> dict[str, float]:
    """Measure one user's order."""
    if np.isnan(scores).any():
        raise ValueError("The model's scores contain NaN.")
    # Ranks count from 1 at the bottom, and tied items share their mean. So minus infinity is just the last place.
    ranks = rankdata(round_for_ties(scores))

    # Mann and Whitney: the liked items' ranks add up to 1 + 2 + ... + n, plus 1 for each other item that one beats.
    n_liked = liked.sum()
    n_others = (~liked).sum()
    pairs_in_order = ranks[liked].sum() - n_liked * (n_liked + 1) / 2
    return {"auc": pairs_in_order / (n_liked * n_others), "ndcg10": ndcg_at(liked, ranks, NDCG_AT)}
