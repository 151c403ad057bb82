"""Hiding some likes, to test on: a share of each user's, or all after one moment."""

import warnings
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pu_lib._common import Array, check_count, check_share
from pu_lib.datasets.interactions import Interactions, check_interactions, check_times
from pu_lib.datasets.log import pairs_matrix
from pu_lib.evaluation.splits import flag_hidden, floor_share, generator, hide_share

By = Literal["random", "time", "date"]


@dataclass(frozen=True, eq=False, repr=False)
class HoldOut:
    """``hidden`` has the shape of ``train.matrix``. ``dropped`` hidden likes were outside its catalogue."""

    train: Interactions
    hidden: csr_array
    dropped: int
    dropped_users: int = 0
    cut: Any = None  # the moment of a split by date

    @property
    def tested_rows(self) -> Array:
        return np.flatnonzero(np.diff(self.hidden.indptr))

    def __repr__(self) -> str:
        return (
            f"HoldOut({len(self.tested_rows):,} of {len(self.train.users):,} users tested on {self.hidden.nnz:,} "
            f"likes; dropped {self.dropped:,} likes of unknown items and {self.dropped_users:,} new users)"
        )


def hold_out(data: Interactions, random_state: Any = 0, *, share: float = 0.2, by: By = "random") -> HoldOut:
    """Hide a share of the rows, likes and dislikes alike.

    Parameters
    ----------
    data : Interactions
        All that is known.
    random_state : int or numpy.random.Generator
        Chooses the hidden rows, or orders those of equal time.
    share : float between 0 and 1
        Rounded down for each user, so with a fifth, a user of four rows is not tested.
    by : {"random", "time", "date"}
        "time" hides each user's own latest rows. "date" hides everybody's rows from one moment on, as a
        real service meets them: the latest ``share`` of all rows. Both need data with times.

    Returns
    -------
    HoldOut
        ``.train`` is the rest, over the items that somebody still likes. ``.hidden`` holds the hidden
        likes, as a sparse matrix shaped like ``train.matrix``. ``.dropped`` counts those of other items.
        By date, ``.cut`` is the moment, and ``.dropped_users`` counts the users with no like before it.
        Print it to see how many users can be tested.

    Examples
    --------
    >>> rows = {"user": list("aaaaabbbbb"), "item": list("vwxyzzyxwv"), "day": range(10)}
    >>> split = hold_out(Interactions.from_frame(pd.DataFrame(rows), time="day"), by="time")
    >>> split.train.items[split.hidden.indices].tolist()
    ['z', 'v']
    """
    return split_up(data, 1, by, share, random_state)[0]


def repeated_hold_out(
    data: Interactions, n_splits: int = 5, *, by: By = "random", share: float = 0.2, random_state: Any = 0
) -> list[HoldOut]:
    """Make several splits, for ``compare``, so that a finding does not rest on a lucky one.

    Parameters
    ----------
    data : Interactions
        All that is known.
    n_splits : int
        How many.
    by : {"random", "time", "date"}
        As for ``hold_out``. By date, the splits test consecutive windows, and each learns from all rows before
        its window. By time they differ only where times are equal, so it warns.
    share : float between 0 and 1
        What each split hides. By date, it is what the windows hold together.
    random_state : int or numpy.random.Generator
        The first split is ``hold_out``'s with the same seed.

    Returns
    -------
    list of HoldOut
        By date, the earliest comes first.

    Examples
    --------
    >>> repeated_hold_out(Interactions(np.ones((30, 5)), range(30), range(5)), 2)[1]
    HoldOut(30 of 30 users tested on 30 likes; dropped 0 likes of unknown items and 0 new users)
    """
    check_count("n_splits", n_splits)
    if by == "time" and n_splits > 1:
        warnings.warn(
            "By time, every split hides the same latest rows, except where times are equal. "
            "For splits that differ, split by date or at random.",
            stacklevel=2,
        )
    return split_up(data, n_splits, by, share, random_state)


def split_up(data: Interactions, n_splits: int, by: By, share: float, random_state: Any) -> list[HoldOut]:
    check_interactions(data, "hold_out")
    check_share("share", share, allow_zero=False)
    if share == 1:
        raise ValueError("share must be under 1, or nothing is left to learn from.")
    if by not in ("random", "time", "date"):
        raise ValueError(f'by must be "random", "time" or "date", not {by!r}.')
    if by != "random":
        check_times(data, f'by="{by}"')

    rng, log = generator(random_state), data.log
    if log is None:
        return [in_catalogue(data, *hide_share(data.matrix, share, rng), None) for _ in range(n_splits)]
    # Dislikes are hidden too, or a model would know every future dislike in advance.
    log = log[log["user"].isin(data.users) & (~log["like"] | log["item"].isin(data.items))]
    if by == "date":
        return [window(data, log, *ends) for ends in pairwise([*cuts(log["time"], share, n_splits), None])]
    if by == "time":
        warn_if_unordered(log)
    return [of_each_user(data, log, share, by, rng) for _ in range(n_splits)]


def in_catalogue(data: Interactions, kept: csr_array, hidden: csr_array, log: pd.DataFrame | None) -> HoldOut:
    catalogue = np.flatnonzero(kept.sum(axis=0))
    train = Interactions(kept[:, catalogue], data.users, data.items[catalogue], log=log)
    rankable = hidden[:, catalogue]
    return HoldOut(train, rankable, hidden.nnz - rankable.nnz)


def likes_in(log: pd.DataFrame, data: Interactions) -> csr_array:
    return pairs_matrix(log, log["like"], data.users, data.items)


def of_each_user(
    data: Interactions, log: pd.DataFrame, share: float, by: By, rng: np.random.Generator
) -> HoldOut:
    rows = data.users.get_indexer(log["user"])
    log = log.iloc[np.argsort(rows, kind="stable")]
    times = log["time"].rank().to_numpy() if by == "time" else None
    is_hidden = flag_hidden(np.bincount(rows), share, rng, times)
    return in_catalogue(
        data, likes_in(log[~is_hidden], data), likes_in(log[is_hidden], data), log[~is_hidden]
    )


def warn_if_unordered(log: pd.DataFrame) -> None:
    times = log.groupby("user", observed=True)["time"].agg(["size", "nunique"]).query("size > 1")
    if (n_unordered := (times["nunique"] == 1).sum()) > len(times) / 2:
        warnings.warn(
            f"For {n_unordered:,} of {len(times):,} users all rows have the same time, "
            "so their split by time is a random one.",
            stacklevel=4,
        )


def cuts(times: pd.Series, share: float, n_windows: int) -> list[Any]:
    """The moment at which each window starts. Rows of equal time fall on the same side."""
    ordered = times.sort_values()
    later = ordered[ordered > ordered.iloc[0]]
    if later.empty:
        raise ValueError(f"All rows have the same time, {ordered.iloc[0]}, so no date can cut them in two.")
    shares = share * np.arange(n_windows, 0, -1) / n_windows
    return later.iloc[-np.clip(floor_share(shares, len(times)), 1, len(later))].tolist()


def window(data: Interactions, log: pd.DataFrame, start: Any, end: Any) -> HoldOut:
    """Learn from the rows before ``start``, and test on those from it up to ``end``."""
    log = log if end is None else log[log["time"] < end]
    past = log[log["time"] < start]
    kept, hidden = likes_in(past, data), likes_in(log[log["time"] >= start], data)
    known = np.flatnonzero(kept.sum(axis=1))
    n_new = np.setdiff1d(hidden.nonzero()[0], known).size
    then = Interactions(kept[known], data.users[known], data.items)
    split = replace(in_catalogue(then, then.matrix, hidden[known], past), dropped_users=n_new, cut=start)
    if split.hidden.nnz == 0:
        raise ValueError(
            f"The cut at {start} leaves no user to test. A user needs a like before it, and then one of an item "
            f"that was known by then. Of the {hidden.nnz:,} likes in this window, {hidden.nnz - split.dropped:,} "
            f"are by new users and {split.dropped:,} are of new items. Use fewer splits, or split by time."
        )
    return split
